package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/server/console"
)

// An OwnerSetup gets the first link from a running node to its person, and never to its agent.
type OwnerSetup struct {
	node *Node

	mu       sync.Mutex
	openedAt time.Time
}

// Needed reports whether no one can decide on this node until an owner is set.
func (s *OwnerSetup) Needed(ctx context.Context) bool {
	ownership, err := s.node.Directory.Ownership(ctx)
	return err == nil && !ownership.Exists() && s.node.Directory.Trust == identity.TrustNever
}

// Link is given only by the oldest `interlock mcp`. An agent could start a newer one, and be its client or its browser.
func (s *OwnerSetup) Link(ctx context.Context, next string) (string, error) {
	nodes := Running(s.node.Dir)
	first := slices.IndexFunc(nodes, func(a Announcement) bool { return a.Trust == identity.TrustNever })
	if first < 0 || nodes[first].URL != s.node.URL {
		return "", fault.New(fault.Forbidden, "this process cannot give out the setup link").Next("Run `interlock owner setup` in a terminal of your own.")
	}
	code, err := s.node.Directory.IssueSetupCode(ctx, s.node.config.Tenant)
	if err != nil {
		return "", err
	}
	return console.SetupURL(s.node.ConsoleURL, code, next), nil
}

// Open opens the link in this machine's browser. Anyone can ask for that, so it is not done again at once.
func (s *OwnerSetup) Open(ctx context.Context, next string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.openedAt) < 30*time.Second {
		return nil
	}
	link, err := s.Link(ctx, next)
	if err != nil {
		return err
	}
	if !s.node.config.OpenBrowser(link) {
		return fault.New(fault.Unavailable, "Interlock found no browser to open").Next("Run `interlock console` in a terminal of your own.")
	}
	s.openedAt = time.Now()
	return nil
}
