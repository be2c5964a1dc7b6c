node_network_mtu: 1500
node_network_cidr: 10.128.0.0/14
