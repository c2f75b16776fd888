// The Windows command, built for this system.
package main

import (
	"os"

	"interlock/internal/cli/windows"
)

func main() { os.Exit(windows.Main(os.Args[1:])) }
