package broker

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"interlock/internal/fault"
)

func TestSecretSources(t *testing.T) {
	dir := t.TempDir()
	file, fifo := filepath.Join(dir, "a secret"), filepath.Join(dir, "fifo")
	if err := os.WriteFile(file, []byte(" hunter2 \r\n"), 0o600); err != nil || syscall.Mkfifo(fifo, 0o600) != nil {
		t.Fatal("cannot make the files", err)
	}
	t.Setenv("SECRET_FILE", file)
	for source, want := range map[string]string{
		"env:SECRET_FILE": file, "file:" + file: " hunter2 ", `command:cat "$SECRET_FILE"`: " hunter2 ", `command:echo '$(id); a' *`: "$(id); a *",
	} {
		if got, err := Resolve(t.Context(), source); got != want || err != nil {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
	for source, says := range map[string]string{
		"env:NO_SUCH_SECRET": "not set", "file:" + dir + "/absent": "no such file", "file:" + fifo: "plain file",
		"command:true": "not set", "command:yes hunter2": "longer than", "command:TOKEN=hunter2 vault": "PATH",
		"command:echo hunter2 | cat": "one program", "command:echo $(echo hunter2)": "one program", "hunter2": "env:",
		`command:sh -c 'echo hunter2; echo hunter2 >&2; exit 3'`: "exit status 3",
		`command:sh -c 'echo hunter2; cat ` + fifo + `'`:         "in time",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		got, err := Resolve(ctx, source)
		cancel()
		if f := fault.From(err); got != "" || f == nil || f.Hint == "" || !strings.Contains(f.Message, says) || strings.Contains(f.Message+f.Hint, "hunter2") {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
}
