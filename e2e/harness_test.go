// Package e2e tests the built binary from outside, with real Chromium. A guard
// is judged by what the server received.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"interlock/internal/storage/store/storetest"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "interlock-e2e-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	defer storetest.Stop()
	binary = filepath.Join(dir, "interlock")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "../cmd/interlock").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	// Most tests play the person with keys made from the data folder. Those of the owner unset this.
	if err := os.Setenv("INTERLOCK_TRUST_DATA_FOLDER", "true"); err != nil {
		panic(err)
	}
	m.Run()
}

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !comesTrue(holds) {
		t.Fatalf("never saw that %s", what)
	}
}

// comesTrue asks less often as it waits, since asking takes the processor from what it waits for.
func comesTrue(holds func() bool) bool {
	for started := time.Now(); !holds(); {
		waited := time.Since(started)
		if waited > 40*time.Second {
			return false
		}
		<-time.After(min(10*time.Millisecond+waited/10, 250*time.Millisecond))
	}
	return true
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%.4000s", part, text)
		}
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// long marks a test that repeats one thing many times, or builds or grades a whole release.
func long(t *testing.T) {
	if testing.Short() {
		t.Skip("a long test; make test SHORT= runs it")
	}
}
