package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/server/console"
)

func (o *options) ownerCommand() *cobra.Command {
	withStore := func(use, short string, do func(context.Context, *storage) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.openExisting(cmd.Context())
			if err != nil {
				return err
			}
			defer s.close()
			return do(cmd.Context(), s)
		}}
	}
	return group("owner", "Set or reset the person who owns this Interlock",
		withStore("setup", "Print a link at which you set a passkey or a passphrase, and so become the owner", o.printSetupLink),
		withStore("reset", "Forget the owner; this ends all sessions, kept sign-ins and waiting writes", o.resetOwner))
}

func (o *options) printSetupLink(ctx context.Context, s *storage) error {
	address, _, err := o.findConsole(s.dir)
	if err != nil {
		return err
	}
	if err := checkOwnTerminal(liveNodes(s.dir)); err != nil {
		return err
	}
	code, err := s.directory.IssueSetupCode(ctx, o.tenant)
	if err != nil {
		return err
	}
	return o.showLink(console.SetupURL(address, code, ""), "open that link within 10 minutes, to set a passkey or a passphrase; keep it from the agent")
}

func (o *options) resetOwner(ctx context.Context, s *storage) error {
	if err := checkOwnTerminal(liveNodes(s.dir)); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, "In every tenant, this ends all live sessions, destroys kept sign-ins, and voids all that waits to be sent.\n"+
		"Everyone is signed out, and people's keys stop deciding. Type reset to go on: ")
	if typed, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(typed) != "reset" {
		return fault.New(fault.InvalidInput, "nothing was reset").Next("Type the word reset to confirm.")
	}
	if err := s.newEngine(&policy.Policy{}).ResetOwner(ctx); err != nil {
		return err
	}
	say("The owner has been reset.")
	if len(liveNodes(s.dir)) == 0 {
		say("Start Interlock, and run `interlock owner setup`.")
		return nil
	}
	return o.printSetupLink(ctx, s)
}

// An ownerSetup gets the first link from a running node to its person, and never to its agent.
type ownerSetup struct {
	node   *node
	tenant string

	mu       sync.Mutex
	openedAt time.Time
}

// Needed reports whether no one can decide on this node until an owner is set.
func (s *ownerSetup) Needed(ctx context.Context) bool {
	ownership, err := s.node.directory.Ownership(ctx)
	return err == nil && !ownership.Exists() && s.node.directory.Trust == identity.TrustNever
}

// Link is given only by the oldest `interlock mcp`. An agent could start a newer one, and be its client or its browser.
func (s *ownerSetup) Link(ctx context.Context, next string) (string, error) {
	nodes := liveNodes(s.node.dir)
	first := slices.IndexFunc(nodes, func(a announcement) bool { return a.Trust == identity.TrustNever })
	if first < 0 || nodes[first].URL != s.node.url {
		return "", fault.New(fault.Forbidden, "this process cannot give out the setup link").Next("Run `interlock owner setup` in a terminal of your own.")
	}
	code, err := s.node.directory.IssueSetupCode(ctx, s.tenant)
	if err != nil {
		return "", err
	}
	return console.SetupURL(s.node.engine.ConsoleURL, code, next), nil
}

// Open opens the link in this machine's browser. Anyone can ask for that, so it is not done again at once.
func (s *ownerSetup) Open(ctx context.Context, next string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.openedAt) < 30*time.Second {
		return nil
	}
	link, err := s.Link(ctx, next)
	if err != nil {
		return err
	}
	if !openBrowser(link) {
		return fault.New(fault.Unavailable, "Interlock found no browser to open").Next("Run `interlock console` in a terminal of your own.")
	}
	s.openedAt = time.Now()
	return nil
}
