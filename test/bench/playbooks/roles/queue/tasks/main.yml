- name: Refuse other systems
  assert:
    that: ansible_facts.system == 'Linux'
    quiet: true
- name: Install the tools
  apt:
    name: [iproute2, ca-certificates]
- name: Install the tools on Alpine
  command: apk add iproute2
  when: ansible_facts.os_family == 'Alpine'
- name: Make the group
  group: {name: "{{ queue_user }}", system: true}
- name: Make the account
  user: {name: "{{ queue_user }}", group: "{{ queue_user }}", home: "{{ queue_home }}", system: true, create_home: false}
- name: Make the folders
  file: {path: "{{ item }}", state: directory, owner: "{{ queue_user }}", mode: '0755'}
  loop: ["{{ queue_etc }}", "{{ queue_home }}", "{{ queue_home }}/spool", "{{ queue_home }}/dead", "{{ queue_home }}/bin"]
- name: Link the spool
  file: {src: "{{ queue_home }}/spool", dest: "/var/spool/{{ queue_user }}", state: link}
- name: Describe the lanes
  template: {src: lane.ini.j2, dest: "{{ queue_etc }}/{{ item.name }}.ini", mode: '0644'}
  loop: "{{ queue_lanes }}"
  when: not item.paused | default(false)
  notify: Ask for a restart
- name: Install the status command
  copy: {src: status, dest: "{{ queue_home }}/bin/status", mode: '0755'}
- name: Save the options
  copy: {content: "{{ queue_options | to_nice_yaml }}", dest: "{{ queue_etc }}/options.yml", mode: '0600'}
  notify: Ask for a restart
- name: Give the options to the shell
  lineinfile: {path: "{{ queue_etc }}/env", regexp: "^QUEUE_{{ item.key }}=", line: "QUEUE_{{ item.key }}={{ item.value }}", create: true}
  loop: "{{ queue_options | dict2items }}"
- name: Name the ports
  blockinfile:
    path: /etc/hosts.allow
    create: true
    block: |
      {% for lane in queue_lanes %}
      {{ lane.name }}: LOCAL
      {% endfor %}
- name: Shorten the life of passwords
  replace: {path: /etc/login.defs, regexp: '^(PASS_MAX_DAYS\s+)99999$', replace: '\g<1>365'}
- name: Start the journal
  shell: echo 0 > {{ queue_home }}/journal
  args: {creates: "{{ queue_home }}/journal"}
- name: See whether the node is draining
  stat: {path: "{{ queue_home }}/draining"}
  register: draining
- name: Wait until it is idle
  command: "{{ queue_home }}/bin/status"
  register: status
  until: status.stdout == 'idle'
  changed_when: false
  when: not draining.stat.exists
- name: Fetch the options
  slurp: {src: "{{ queue_etc }}/options.yml"}
  register: saved
- name: Compare the options
  assert:
    that: saved.content | b64decode | from_yaml == queue_options
    quiet: true
- name: Drop the old lock
  file: {path: "{{ queue_home }}/lock", state: absent}
