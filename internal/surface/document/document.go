// Package document turns a downloaded file into text: plain text, CSV, a workbook or a PDF.
// It also outlines the files of a patch, so that an approver sees what changes in them.
//
// A file is as untrusted as the page that gave it, so Read parses it in a copy of this
// binary, in a sandbox of its own, with limits on time, memory and output.
package document

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface/sandbox"
)

const (
	timeLimit   = 40 * time.Second
	memoryLimit = 1 << 30
	maxText     = 8 << 20
)

// An answer is what the parser sends back.
type answer struct{ Text, Of, Refusal string }

// Read returns a file's text, or a fault that says why it has none. With unsealed, the parser's process has no sandbox.
func Read(ctx context.Context, data []byte, unsealed bool) (string, error) {
	said, err := run(ctx, parserMarker, data, unsealed)
	return said.Text, err
}

// run has a copy of this binary do the job that a marker names.
func run(ctx context.Context, marker string, data []byte, unsealed bool) (answer, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	said, err := ask(limited, marker, data, unsealed)
	switch {
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case err != nil && limited.Err() != nil:
		return answer{}, unreadable("reading it takes more than " + timeLimit.String())
	case err != nil:
		return answer{}, err
	case said.Refusal != "":
		return answer{}, unreadable(fault.Clip(said.Refusal, 300))
	}
	return answer{Text: strings.ToValidUTF8(said.Text, "\ufffd"), Of: fault.Clip(said.Of, 20)}, nil
}

func unreadable(cause string) error {
	return fault.New(fault.NotActionable, "the file cannot be read: %s", cause).
		Next("Get a smaller or plainer export, such as CSV, or tell the user: the file is kept for them.")
}

// ask gives the parser the file on one pipe, and takes its answer from another.
func ask(ctx context.Context, marker string, data []byte, unsealed bool) (said answer, err error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return said, err
	}
	defer func() { _ = input.Close() }()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return said, errors.Join(err, theirInput.Close())
	}
	defer func() { _ = output.Close() }()
	box, err := start(ctx, marker, []*os.File{theirInput, theirOutput}, unsealed)
	_, _ = theirInput.Close(), theirOutput.Close()
	if err != nil {
		return said, err
	}
	defer box.Kill()
	defer context.AfterFunc(ctx, func() { _, _ = input.Close(), output.Close() })()
	_, err = input.Write(data)
	const slack = 4096 // for gob's own bytes
	if cmp.Or(err, input.Close(), gob.NewDecoder(io.LimitReader(output, maxText+slack)).Decode(&said)) != nil {
		return said, unreadable("it is damaged, or needs too much memory")
	}
	return said, nil
}

func start(ctx context.Context, marker string, pipes []*os.File, unsealed bool) (_ *sandbox.Box, err error) {
	self := "/proc/self/exe" // the parser's user may not be able to reach its path
	if !unsealed {
		return sandbox.Start(ctx, sandbox.Spec{Argv: []string{self, marker}, Files: pipes, MemoryLimit: memoryLimit})
	}
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	return sandbox.StartUnsealed(func(_, _ string) []string { return []string{self, marker} }, pipes)
}
