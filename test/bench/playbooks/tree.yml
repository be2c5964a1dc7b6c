- hosts: fleet
  gather_facts: false
  become: true
  tasks:
    - name: Publish the pages
      copy:
        src: "{{ inputs }}/pages/"
        dest: /var/www/pages/
        mode: '0644'
