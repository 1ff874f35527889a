# Copy this to .github/workflows/sql.yml. A red case blocks the merge, with an annotation at its line.
name: SQL tests
on: [pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4

      # Building takes minutes, so the binary is cached. Set the variables BQPROOF_REPOSITORY (OWNER/NAME of your copy
      # of bqproof) and BQPROOF_REF (a tag or commit) in the repository's settings.
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/go/bin/bqproof
          key: bqproof-${{ runner.os }}-${{ runner.arch }}-${{ vars.BQPROOF_REF }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.BQPROOF_REPOSITORY }}
          ref: ${{ vars.BQPROOF_REF }}
          path: .bqproof-source
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with:
          go-version-file: .bqproof-source/go.mod
          cache: false
      - if: steps.cache.outputs.cache-hit != 'true'
        run: go install ./cmd/bqproof
        working-directory: .bqproof-source

      - run: ~/go/bin/bqproof run --format github --report html=report.html
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: sql-report
          path: report.html
