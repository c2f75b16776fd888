package mcp

import (
	"context"
	"reflect"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/lib/pulse"
	"interlock/internal/server/toolset"
)

// refreshInterval is how soon a client on standard input hears of an operation that has been saved.
const refreshInterval = 5 * time.Second

// Run serves one connection, and keeps its tools up to date.
func (s *Server) Run(ctx context.Context, transport sdk.Transport) error {
	following, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for pulse.Sleep(following, refreshInterval) {
			s.refresh(following)
		}
	}()
	return s.Server.Run(ctx, transport)
}

func (s *Server) isOwn(name string) bool {
	return slices.ContainsFunc(s.set.Tools, func(t toolset.Tool) bool { return t.Name == name })
}

func (s *Server) refreshFirst(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, isCall := request.(*sdk.CallToolRequest); method == "tools/list" || isCall && call.Params != nil && !s.isOwn(call.Params.Name) {
			s.refresh(ctx)
		}
		return next(ctx, method, request)
	}
}

// refresh gives each operation its tool. If they cannot be listed, the tools stay as they are.
func (s *Server) refresh(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := s.call.With(ctx, api.ToolOperations, struct{}{})
	if listed.Error != nil {
		return
	}
	now := map[string]api.Offer{}
	for _, offer := range listed.Operations {
		tool, err := s.set.OfOperation(offer)
		if err != nil || s.isOwn(offer.Tool) {
			continue
		}
		if now[offer.Tool] = offer; !reflect.DeepEqual(offer, s.offered[offer.Tool]) {
			s.add(tool)
		}
	}
	for name := range s.offered {
		if _, stays := now[name]; !stays {
			s.RemoveTools(name)
		}
	}
	s.offered = now
}
