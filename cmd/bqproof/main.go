package main

import gs "github.com/goccy/go-googlesql"

func main() { _ = gs.Init() }
