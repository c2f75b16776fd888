//go:build !windows

// Interlock lets an AI agent work in a web app without being trusted.
package main

import (
	"os"

	"interlock/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
