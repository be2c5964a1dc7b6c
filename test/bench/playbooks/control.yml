# Work for the controller alone. Each host reads the variables of the others in its rack.
- hosts: all
  gather_facts: false
  vars:
    stock: {scheme: amqp, limits: {files: 1024, threads: 4}}
    tuning:
      limits: {threads: "{{ 2 + slot | int % 6 }}"}
    broker: "{{ stock | combine(tuning, recursive=true) }}"
    rack_group: "in_{{ rack }}"
  tasks:
    - name: Sort the hosts into racks
      group_by:
        key: "{{ rack_group }}"
    - name: Work out the address
      set_fact:
        address: "{{ broker.scheme }}://{{ inventory_hostname }}:{{ 5000 + broker.limits.threads | int }}"
    - name: List the neighbours
      set_fact:
        neighbours: "{{ groups[rack_group] | map('extract', hostvars, 'address') | sort }}"
    - name: Check the neighbours
      assert:
        that: [address in neighbours, "neighbours | length == groups[rack_group] | length"]
        quiet: true
    - name: Name the host's shard
      debug:
        msg: "shard {{ item }}"
      loop: "{{ range(10) | list }}"
      when: slot | int % 10 == item
    - name: Go through the limits
      include_tasks: limits.yml
