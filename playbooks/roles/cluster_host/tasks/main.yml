- name: Create the cluster's folders
  file:
    path: "{{ item }}"
    state: directory
    mode: "0750"
  with_items:
    - "{{ config_dir }}"
    - "{{ state_dir }}"
