dependencies:
  - cluster_host
