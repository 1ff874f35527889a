# The same archives as "make dist", for every platform. Each platform compiles the analyzer anew: release with --parallelism 1.
version: 2
project_name: bqproof

before:
  hooks:
    - bash -c 'mkdir -p bin && scripts/notices > bin/THIRD_PARTY_NOTICES'

builds:
  - main: ./cmd/bqproof
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/bqproof/bqproof/internal/cli.release={{ .Tag }}"]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - {src: bin/THIRD_PARTY_NOTICES, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
