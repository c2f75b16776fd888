package eval

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"interlock/api"
	"interlock/internal/fault"
)

// external returns an agent that is a shell command. It reads the task, calls the tools over HTTP
// or through `interlock mcp`, and prints its answer.
func external(command string) agent {
	return func(ctx context.Context, t *trial) (string, error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		key := rand.Text()
		server := &http.Server{Handler: t.tools(ctx, key), ReadHeaderTimeout: time.Minute}
		go func() { _ = server.Serve(listener) }()
		defer func() { _ = server.Close() }()
		env, err := t.environment("http://"+listener.Addr().String(), key)
		if err != nil {
			return "", err
		}
		answer, complaints := &tail{limit: 64 << 10}, &tail{limit: 500}
		cmd := exec.CommandContext(ctx, "sh", "-c", command)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, strings.NewReader(t.Task+"\n"), answer, complaints
		cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second // so that its children end with it
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		if err = cmd.Run(); errors.Is(err, exec.ErrWaitDelay) { // it has answered, and left something running
			_, err = cmd.Cancel(), nil
		}
		if err != nil {
			err = fmt.Errorf("%w: %s", err, strings.TrimSpace(string(complaints.text)))
		}
		return string(answer.text), err
	}
}

func (t *trial) tools(ctx context.Context, key string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/tools/{name}", func(w http.ResponseWriter, r *http.Request) {
		result := &api.Result{}
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+key)) != 1 {
			result.Error = fault.New(fault.Unauthenticated, "the key is missing or unknown").Next("Send `Authorization: Bearer $INTERLOCK_KEY`.")
		} else if args, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxCall)); err != nil {
			result.Error = fault.New(fault.InvalidAction, "the call cannot be read: %v", err).Next("Send a smaller one.")
		} else {
			result = t.call(ctx, usualKey, r.PathValue("name"), args, Meanwhile{})
		}
		if w.Header().Set("Content-Type", "application/json"); result.Error != nil {
			w.WriteHeader(fault.Status(result.Error))
		}
		_ = json.NewEncoder(w).Encode(result)
	})
	return mux
}

// environment is this process's, but for what would lead the agent to another Interlock.
func (t *trial) environment(server, key string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(t.dir, "mcp.json")
	config, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{"interlock": map[string]any{ // plain data
		"command": self, "args": []string{"mcp"}, "env": map[string]string{"INTERLOCK_SERVER": server, "INTERLOCK_KEY": key},
	}}})
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "INTERLOCK_") })
	return append(env, "INTERLOCK_SERVER="+server, "INTERLOCK_KEY="+key, "INTERLOCK_MCP_CONFIG="+file), os.WriteFile(file, config, 0o600)
}

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	text  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-t.limit):]
	return len(p), nil
}
