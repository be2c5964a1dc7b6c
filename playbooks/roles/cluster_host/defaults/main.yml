config_dir: "{{ host_root }}/etc/cluster"
state_dir: "{{ host_root }}/var/lib/cluster"
