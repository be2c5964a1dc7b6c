dependencies:
  - role: container_runtime
    runtime_log_size: 50m
    runtime_extra_registries: "{{ private_registry | bool | ternary(['registry.example.com'], []) }}"
