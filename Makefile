.PHONY: build test

build:
	go build -o bin/bqproof ./cmd/bqproof

test:
	go test ./...
