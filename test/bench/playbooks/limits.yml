- name: Spell out the limits
  set_fact:
    spelt: "{% for name in broker.limits | sort %}{{ name }}:{{ broker.limits[name] }};{% endfor %}"
- name: Check the limits
  assert:
    that: spelt is match('files:1024;threads:[2-7];')
    quiet: true
- name: Refuse another scheme
  fail:
  when: broker.scheme != 'amqp'
