# yaml-language-server: $schema=.bqproof/project.schema.json
# What the suites below this folder share.
sources: [sql/**/*.sql]
