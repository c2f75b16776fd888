package mcp

import (
	"bytes"
	"io"
	"net/http"
	"net/url"

	"interlock/api"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Handler serves MCP over streamable HTTP. ServerOf is given requests that have been authenticated.
// Public, if not nil, is the address of the proxy in front.
func Handler(public *url.URL, serverOf func(*http.Request) *sdk.Server) http.Handler {
	// The 2026 protocol has no sessions, so each request stands alone, as does its key.
	handler := func(whole bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(serverOf, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: whole, MaxRequestBodyBytes: api.MaxCall})
	}
	whole, streaming := handler(true), handler(false)
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r = r.Clone(r.Context()); public != nil && r.Host == public.Host {
			r.Host = "localhost" // on loopback, the SDK takes any other name for DNS rebinding
		}
		// Only a stream can carry progress. The SDK reads on, and so meets any fault in the body itself.
		body, _ := io.ReadAll(io.LimitReader(r.Body, api.MaxCall))
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
		if bytes.Contains(body, []byte(`"progressToken"`)) {
			streaming.ServeHTTP(w, r)
		} else {
			whole.ServeHTTP(w, r)
		}
	}))
}
