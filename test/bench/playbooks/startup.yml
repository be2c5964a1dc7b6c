- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ inventory_hostname | title }} is ready"
