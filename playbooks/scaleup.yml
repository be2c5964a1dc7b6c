# Adds the hosts in the group new_nodes to a cluster.
#
#   tsible-playbook playbooks/scaleup.yml -i playbooks/inventory
#
# With -e kubeconfig=PATH it also loads the join token and the nodes' manifests into that cluster, which needs oc and kubectl.

- name: Check the new nodes
  hosts: new_nodes:!masters
  tasks:
    - name: Require a system that can run a node
      assert:
        that: ansible_facts.system in ['Linux', 'Darwin']
        quiet: true

    - name: Group the nodes by network plugin
      group_by:
        key: "network_{{ network_plugin }}"
      changed_when: false

- name: Prepare the control plane
  hosts: masters[0]
  gather_facts: false
  become: "{{ host_needs_sudo }}"
  roles:
    - control_plane

- name: Configure the new nodes
  import_playbook: configure-nodes.yml
  vars:
    joining_hosts: new_nodes

- name: Admit the new nodes
  hosts: masters[0]
  gather_facts: false
  become: "{{ host_needs_sudo }}"
  tasks:
    - name: Register the nodes
      include_role:
        name: control_plane
        tasks_from: register
