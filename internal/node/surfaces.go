package node

import (
	"context"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/policy"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
	"interlock/internal/surface/desktop"
	"interlock/internal/surface/document"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/terminal"
	"interlock/internal/surface/workspace"
)

var checks = map[change.Kind]func(context.Context, change.Check) ([]any, error){change.Patch: patch.Examine}

var rebuilders = map[change.Kind]func(change.Check) (change.Proposal, error){change.Patch: patch.Rebuild}

// Surfaces says how to start the surfaces.
type Surfaces struct {
	// Browser is the path of Chromium, or "" to look for it.
	Browser string
	// Unsealed runs the browser with no sandbox.
	Unsealed bool
	// OwnFiles returns Interlock's own files, which no session is shown. It is asked for each session.
	OwnFiles func() []string
	// Caches is the folder for workspaces' build caches, or "" for none.
	Caches string
}

// Openers returns a way to start each surface, by its name in the policy.
func (s Surfaces) Openers() map[string]surface.Opener {
	hiding := func(open surface.Opener) surface.Opener {
		return func(ctx context.Context, config surface.Config) (surface.Surface, error) {
			config.Setup.Hidden = append(config.Setup.Hidden, s.OwnFiles()...)
			config.Setup.Caches, config.Outline = s.Caches, document.Outline
			return open(ctx, config)
		}
	}
	openers := map[string]surface.Opener{
		policy.Browser: browser.Opener(s.Browser), policy.Workspace: hiding(workspace.Open), policy.Terminal: hiding(terminal.Open), policy.Desktop: hiding(desktop.Open),
	}
	if s.Unsealed {
		openers[policy.Browser] = browser.UnsealedOpener(s.Browser, authority.UnsealedMark)
	}
	return openers
}
