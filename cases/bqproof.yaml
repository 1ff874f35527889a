# What the suites below this folder share.
project: acme-dev
vars:
  min_comment_length: 1
envs:                         # the checks read real tables only in one of these
  dev:
    project: acme-dev
  prod:                       # bqproof gen --env prod
    project: acme
    datasets: {registry: registry_prod}
    vars:
      min_comment_length: 2
