.PHONY: build test procedures test-bigquery

build:
	go build -o bin/bqproof ./cmd/bqproof

test:
	go test ./...

procedures: build
	bin/bqproof gen cases --procedure tests.run_cases --out procedures

# Runs in real BigQuery, with your credentials. See docs/bigquery.md.
test-bigquery: build
	@scripts/test-bigquery
