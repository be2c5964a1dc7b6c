control_plane_namespace: kube-system
control_plane_token_store: "{{ scratch }}/credentials/join-token"
control_plane_files:
  token: "{{ config_dir }}/join-token"
control_plane_texts:
  - name: server
    path: "{{ config_dir }}/server"
    contents: "{{ cluster_api }}"
