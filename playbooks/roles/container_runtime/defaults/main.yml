runtime_log_size: 10m
runtime_registries: [quay.io]
runtime_extra_registries: []
