node_max_pods: 110
node_extra_mounts: []
node_registry_mounts:
  - {source: /root/.docker, destination: /root/.docker, options: [ro, bind]}
node_kernel_settings:
  net.ipv4.ip_forward: 1
  vm.max_map_count: 262144
node_kubelet_arguments:
  max-pods: ["{{ node_max_pods | string }}"]
  image-gc-high-threshold: ["85"]
