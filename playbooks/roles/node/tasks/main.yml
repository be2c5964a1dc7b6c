- name: Write the kernel settings
  lineinfile:
    path: "{{ config_dir }}/sysctl.conf"
    regexp: "^{{ item.key | regex_escape }} ="
    line: "{{ item.key }} = {{ item.value }}"
    create: true
    mode: "0644"
  with_dict: "{{ node_kernel_settings }}"

- name: Install the join token
  copy:
    content: "{{ hostvars[groups.masters.0].join_token }}"
    dest: "{{ config_dir }}/join-token"
    mode: "0600"
  no_log: true
  notify: Restart the node

- name: Write the node's configuration
  template:
    src: node-config.yaml.j2
    dest: "{{ config_dir }}/node-config.yaml"
    mode: "0640"
  notify: Restart the node

- name: List the mounts of the node's container
  copy:
    content: "MOUNTS={{ mounts | lib_utils_oo_l_of_d_to_csv | quote }}\n"
    dest: "{{ config_dir }}/node.env"
    mode: "0644"
  vars:
    mounts: "{{ node_extra_mounts | union(registry_mounts) | sort(attribute='destination') }}"
    registry_mounts: "{{ private_registry | bool | ternary(node_registry_mounts, []) }}"
  notify: Restart the node

- name: Apply the configuration now
  meta: flush_handlers

- name: Wait for the node to be ready
  command:
    argv: [cat, "{{ state_dir }}/status"]
  register: node_status
  until: node_status.stdout == 'Ready'
  retries: 10
  delay: 1
  changed_when: false
  when: not ansible_check_mode
