- name: Write a manifest for each new node
  template:
    src: node.yml.j2
    dest: "{{ state_dir }}/{{ item }}.yml"
    mode: "0644"
  loop: "{{ groups.new_nodes }}"

- name: Load the join secret
  oc_secret:
    kubeconfig: "{{ kubeconfig }}"
    namespace: "{{ control_plane_namespace }}"
    name: "{{ cluster_name }}-join"
    files: "{{ secret_files | dict2items(key_name='name', value_name='path') }}"
  vars:
    secret_files: "{{ control_plane_texts | odc_join_files_from_dict(control_plane_files) }}"
  no_log: true
  when: kubeconfig is defined

- name: Load the manifests
  kubectl:
    kubeconfig: "{{ kubeconfig }}"
    manifest: "{{ state_dir }}/{{ item }}.yml"
  loop: "{{ groups.new_nodes }}"
  when: kubeconfig is defined

- name: Say what was added
  debug:
    msg: >-
      {{ cluster_name }} has {{ groups.nodes | union(groups.new_nodes) | length }} nodes,
      of which {{ groups.new_nodes | join(', ') }} are new.
      Its join secret holds {{ control_plane_texts | odc_join_files_from_dict(control_plane_files) | sort | join(' and ') }}.
