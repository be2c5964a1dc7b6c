# Every host here is this machine, with a folder below playbooks/scratch for its disk.
# For real servers, drop ansible_connection, and set host_root to "" and host_needs_sudo to true.
ansible_connection: local
scratch: "{{ inventory_dir | dirname }}/scratch"
host_root: "{{ scratch }}/{{ inventory_hostname }}"
host_needs_sudo: false

cluster_name: demo
cluster_domain: cluster.local
cluster_api: "https://{{ groups.masters.0 }}:8443"
network_plugin: flannel
private_registry: "true"
