# What the suites below this folder share.
project: acme-dev
vars:
  min_comment_length: 1
envs:
  prod:                       # bqproof gen --env prod
    project: acme
    vars:
      min_comment_length: 2
