- name: Configure the container runtime
  template:
    src: runtime.conf.j2
    dest: "{{ config_dir }}/runtime.conf"
    mode: "0644"
