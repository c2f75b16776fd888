package cli

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"interlock/internal/fault"
)

// installHere is an install.Local.
func (o *options) installHere() (data string, variables []string, err error) {
	if runtime.GOOS != "linux" && !o.unsealed {
		return "", nil, fault.New(fault.Unavailable, "nothing can be sealed on %s", runtime.GOOS).
			Next("Name a Linux machine or VM with --host, or a running Interlock with --server. As a last resort, --unsealed runs the browser here with no sandbox.")
	}
	p, err := o.loadPolicy()
	if err != nil {
		return "", nil, err
	}
	for _, target := range p.Targets {
		for _, source := range target.Secrets() {
			if name, inEnvironment := strings.CutPrefix(source, "env:"); inEnvironment {
				variables = append(variables, name)
			} else if strings.HasPrefix(source, "command:") {
				os.Expand(source, func(name string) string {
					variables = append(variables, name)
					return ""
				})
			}
		}
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "INTERLOCK_LOGIN_") || o.evidence != "" && strings.HasPrefix(name, "AWS_") {
			variables = append(variables, name)
		}
	}
	slices.Sort(variables)
	data, err = o.dataDir()
	return data, slices.Compact(variables), err
}
