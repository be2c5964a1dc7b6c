- name: Make the join token, or read the one made before
  set_fact:
    join_token: "{{ lookup('password', control_plane_token_store, length=24, chars=['ascii_lowercase', 'digits']) }}"
  no_log: true

- name: Store what a node needs to join
  copy:
    content: "{{ item.contents }}"
    dest: "{{ item.path }}"
    mode: "0600"
  loop: "{{ control_plane_texts + [{'path': control_plane_files.token, 'contents': join_token}] }}"
  no_log: true
