- ignore_errors: true
  block:
    - template: src=usual.j2 dest={{ playbook_dir }}/site.yml mode=0644
    - file: path={{ playbook_dir }}/none state=absent
    - apt: name={{ usual_package }}
    - package: name={{ usual_package }} use=apt
    - service: name=none state=started use=systemd
    - user: name=root
