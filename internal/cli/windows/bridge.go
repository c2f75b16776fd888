package windows

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A bridge carries a client's messages to a server's /mcp as they are. The bridge of other
// systems has the tools built in, and with them all of Interlock, which does not build for Windows.
type bridge struct {
	server, key string

	mu sync.Mutex
	// Before 2026 a client says these once, and over HTTP each request must.
	client, revision string
}

func (b *bridge) run(ctx context.Context, transport sdk.Transport) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := transport.Connect(ctx)
	for err == nil {
		var message jsonrpc.Message
		message, err = client.Read(ctx)
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() { // the server keeps no state for a notification to change
			go b.answer(ctx, client, call)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (b *bridge) answer(ctx context.Context, client sdk.Connection, call *jsonrpc.Request) {
	if err := b.forward(ctx, client, call); err != nil {
		refusal, fromServer := errors.AsType[*jsonrpc.Error](err)
		if !fromServer || refusal.Data == nil {
			refusal = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("Interlock at %s did not answer: %v. Check --server and INTERLOCK_KEY.", b.server, err)}
		}
		_ = client.Write(ctx, &jsonrpc.Response{ID: call.ID, Error: refusal}) // if that fails, the client has gone
	}
}

// forward sends a call once, on a connection of its own, so that one that fails takes no other with it.
func (b *bridge) forward(ctx context.Context, client sdk.Connection, call *jsonrpc.Request) error {
	server, err := (&sdk.StreamableClientTransport{
		Endpoint: strings.TrimSuffix(b.server, "/") + "/mcp", MaxRetries: -1, DisableStandaloneSSE: true,
		HTTPClient: &http.Client{Transport: b, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}).Connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	for err = server.Write(ctx, call); err == nil; {
		var message jsonrpc.Message
		if message, err = server.Read(ctx); err != nil {
			break
		}
		response, isLast := message.(*jsonrpc.Response)
		if isLast && call.Method == "initialize" {
			b.noteHandshake(call.Params, response.Result)
		}
		if err = client.Write(ctx, message); isLast {
			break
		}
	}
	return err
}

func (b *bridge) noteHandshake(params, result json.RawMessage) {
	var asked struct{ ClientInfo struct{ Name string } }
	var agreed struct{ ProtocolVersion string }
	_, _ = json.Unmarshal(params, &asked), json.Unmarshal(result, &agreed) // what is missing stays unsaid
	b.mu.Lock()
	defer b.mu.Unlock()
	b.client, b.revision = asked.ClientInfo.Name, agreed.ProtocolVersion
}

// RoundTrip adds the key, and what the handshake settled.
func (b *bridge) RoundTrip(r *http.Request) (*http.Response, error) {
	const revisionHeader = "Mcp-Protocol-Version"
	r = r.Clone(r.Context())
	b.mu.Lock()
	r.Header.Set("Authorization", "Bearer "+b.key)
	r.Header.Set("User-Agent", cmp.Or(b.client, "interlock")+"/bridged")
	if r.Header.Get(revisionHeader) == "" && b.revision != "" {
		r.Header.Set(revisionHeader, b.revision)
	}
	b.mu.Unlock()
	return http.DefaultTransport.RoundTrip(r)
}
