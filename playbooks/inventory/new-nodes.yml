# The nodes to add. Move them to [nodes] in cluster.ini once they have joined.
new_nodes:
  hosts:
    node3:
    node4:
      node_labels: {region: primary, zone: east}
    infra1:
