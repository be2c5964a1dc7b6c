# This stands in for the node's service, which would report its own status. On real servers, use the service module.
- name: Restart the node
  shell: echo Ready > {{ (state_dir ~ '/status') | quote }}
