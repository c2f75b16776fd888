package cli

import (
	"context"
	"slices"

	"interlock/internal/change"
	"interlock/internal/policy"
	"interlock/internal/storage/keyring"
	"interlock/internal/surface"
	"interlock/internal/surface/desktop"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/terminal"
	"interlock/internal/surface/workspace"
)

var witnesses = map[string]func(context.Context, change.Witness) ([]any, error){patch.Kind: patch.Examine}

// surfaces returns a way to start each surface. None is shown Interlock's own files, wherever they lie.
func (o *options) surfaces() map[string]surface.Opener {
	hiding := func(open surface.Opener) surface.Opener {
		return func(ctx context.Context, config surface.Config) (surface.Surface, error) {
			config.Setup.Hidden = append(config.Setup.Hidden, o.ownFiles()...)
			return open(ctx, config)
		}
	}
	return map[string]surface.Opener{
		policy.Browser: o.browserOpener(), policy.Workspace: hiding(workspace.Open), policy.Terminal: hiding(terminal.Open), policy.Desktop: hiding(desktop.Open),
	}
}

// ownFiles is asked for each session, since rotating the master key leaves the old one beside it.
func (o *options) ownFiles() []string {
	data, _ := o.dataDir() // with none, nothing starts
	own := []string{data, o.masterKey, o.tlsKey, o.policy}
	if o.masterKey != "" {
		own = append(own, keyring.Retired(o.masterKey)...)
	}
	return slices.DeleteFunc(own, func(path string) bool { return path == "" })
}
