- name: Ask for a restart
  command: touch {{ queue_home }}/restart
