# Connections are the cost here.
- hosts: fleet
  gather_facts: false
  become: true
  tasks:
    - ping:
    - copy:
        content: "{{ inventory_hostname }}\n"
        dest: /etc/motd
    - command: cat /etc/motd
      register: motd
      failed_when: motd.stdout != inventory_hostname
