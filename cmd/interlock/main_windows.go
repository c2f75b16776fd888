// On Windows, Interlock connects an agent to one that runs on Linux.
package main

import (
	"os"

	"interlock/internal/cli/windows"
)

func main() { os.Exit(windows.Main(os.Args[1:])) }
