network_plugin: calico
node_labels: {region: infra}
node_max_pods: 60
node_extra_mounts:
  - {source: /srv/registry, destination: /registry, options: [rw, bind]}
