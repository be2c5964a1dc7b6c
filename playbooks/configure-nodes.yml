# Makes nodes of the hosts that match the pattern in joining_hosts.

- name: Set up the node services
  hosts: "{{ joining_hosts }}"
  gather_facts: false
  become: "{{ host_needs_sudo }}"
  roles:
    - node

- name: Set up the pod network
  hosts: "{{ joining_hosts }}:&network_*"
  gather_facts: false
  become: "{{ host_needs_sudo }}"
  roles:
    - role: node_network
      node_network_mtu: "{{ ('network_calico' in group_names) | ternary(1480, 1450) }}"
