- name: Configure the network plugin
  copy:
    content: "{{ settings | to_nice_json }}\n"
    dest: "{{ config_dir }}/cni.json"
    mode: "0644"
  vars:
    settings:
      name: "{{ cluster_name }}"
      type: "{{ network_plugin }}"
      mtu: "{{ node_network_mtu | int }}"
      subnet: "{{ node_network_cidr }}"
