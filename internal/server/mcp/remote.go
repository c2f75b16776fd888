package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/fault"
)

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Post calls a tool of the Interlock at server, with an agent's key. Its error is for a call that got no answer.
func Post(ctx context.Context, server, key, tool string, args json.RawMessage) (*api.Result, error) {
	unreachable := func(cause any) error {
		return fault.New(fault.Unavailable, "cannot reach Interlock at %s: %v", server, cause).
			Next("Check --server, http or https included, and that `interlock serve` is running there. SSL_CERT_FILE names a private CA.")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(server, "/")+"/v1/tools/"+tool, bytes.NewReader(args))
	if err != nil {
		return nil, unreachable(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	var result api.Result
	if json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(&result) != nil || response.StatusCode != http.StatusOK && result.Error == nil {
		return nil, unreachable("it answered " + response.Status + ", and not as Interlock does")
	}
	return &result, nil
}

// Remote is Post as a Caller.
func Remote(server, key string) Caller {
	return func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		result, err := Post(ctx, server, key, tool, args)
		if err != nil {
			return &api.Result{Error: fault.From(err)}
		}
		return result
	}
}

// Closing remembers the sessions that call opens. CloseAll ends them, so that a
// client which hangs up leaves no browser running on the server.
func Closing(call Caller) (_ Caller, closeAll func()) {
	var opened sync.Map
	remembering := func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		result := call(ctx, tool, args)
		if tool == api.ToolOpen && result.Session != "" {
			opened.Store(result.Session, true)
		} else if result.Ended != nil {
			opened.Delete(result.Session)
		}
		return result
	}
	return remembering, sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		for id := range opened.Range {
			call.With(ctx, api.ToolClose, api.InSession{Session: id.(string)})
		}
	})
}
