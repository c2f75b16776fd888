package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/shell"

	"interlock/internal/change"
	"interlock/internal/fault"
)

const (
	maxSecret      = 16 << 10
	commandTimeout = 20 * time.Second
)

// Resolve reads a secret from where the policy says that it is kept. It reads anew each time, so secrets can be rotated.
func Resolve(ctx context.Context, source string) (string, error) {
	value, err := resolveBytes(ctx, source)
	return strings.TrimRight(string(value), "\r\n"), err
}

// resolveBytes keeps the last line ends, which in a binary file are data.
func resolveBytes(ctx context.Context, source string) ([]byte, error) {
	var value, hint string
	var err error
	switch kind, rest, _ := strings.Cut(source, ":"); kind {
	case "env":
		value, hint = os.Getenv(rest), "Set "+rest+" in the environment that Interlock starts in. Codex and Gemini CLI pass it on only if the server's entry names it, in env_vars or env."
	case "file":
		value, err = readFile(rest)
		hint = "Put the secret alone in that file, and let Interlock's user read it."
	case "command":
		value, err = runCommand(ctx, rest)
		hint = "Run the command as Interlock's user to see why. What it prints is never shown, since that may hold the secret."
	default:
		return nil, fault.New(fault.InvalidInput, "a secret's source is not env:, file: or command:").Next("Run `interlock check` on the policy.")
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the secret %s cannot be read: %v", Describe(source), err).Next("%s", hint)
	}
	if strings.TrimRight(value, "\r\n") == "" {
		return nil, fault.New(fault.Unavailable, "the secret %s is not set", Describe(source)).Next("%s", hint)
	}
	return []byte(value), nil
}

// Describe names a source. A command's arguments may hold a token, so only their digest is shown.
func Describe(source string) string {
	if line, isCommand := strings.CutPrefix(source, "command:"); isCommand {
		program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		program, _, _ = strings.Cut(program, "=")
		return fmt.Sprintf("command:%s (%.8s)", program, change.Hash(line))
	}
	return source
}

func readSecret(from io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxSecret+1))
	if len(data) > maxSecret {
		return "", fmt.Errorf("it is longer than %d KiB", maxSecret>>10)
	}
	return string(data), err
}

func readFile(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a FIFO would block
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	return readSecret(file)
}

func runCommand(ctx context.Context, line string) (string, error) {
	words, err := shell.Fields(line, os.Getenv)
	if err != nil || len(words) == 0 {
		return "", errors.New("it is not one program and its arguments")
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its children end with it
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if cmd.Start() != nil {
		return "", errors.New("its program is not on the PATH, or cannot be run")
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	value, err := readSecret(stdout)
	late := ctx.Err() != nil
	if err != nil {
		cancel()
	}
	if exit := cmd.Wait(); late || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", errors.New("it did not finish in time")
	} else if err == nil {
		err = exit
	}
	return value, err
}
