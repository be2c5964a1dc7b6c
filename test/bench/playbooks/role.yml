- hosts: fleet
  become: true
  roles: [queue]
