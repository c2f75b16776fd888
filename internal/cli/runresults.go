package cli

import (
	"errors"
	"os"

	"interlock/internal/agent/runner"
	"interlock/internal/fault"
)

// createResults opens the file before anything is sent, so that a wrong path costs nothing.
func createResults(path string, inputs ...string) (*os.File, error) {
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return nil, fault.New(fault.InvalidInput, "--results would overwrite %s", input).Next("Nothing was sent. Give it another path.")
			}
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "cannot write the results: %v", err).Next("Nothing was sent. Check the path of --results.")
	}
	return file, nil
}

func writeResults(file *os.File, outcomes []runner.Outcome) error {
	if err := errors.Join(runner.WriteResults(file, outcomes), file.Close()); err != nil {
		return fault.New(fault.Unavailable, "cannot write the results: %v", err).Next("Run the same command again: it sends only what was never sent, and lists every row.")
	}
	return nil
}
