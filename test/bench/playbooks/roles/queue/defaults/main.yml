queue_user: courier
queue_home: "/var/lib/{{ queue_user }}"
queue_etc: "/etc/{{ queue_user }}"
queue_lanes:
  - {name: mail, port: 5101}
  - {name: billing, port: 5102}
  - {name: search, port: 5103}
  - {name: archive, port: 5104, paused: true}
queue_options: {prefetch: 16, heartbeat: 30, durable: 'yes', journal: batch}
