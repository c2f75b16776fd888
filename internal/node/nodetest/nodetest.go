// Package nodetest runs a whole node inside a test, on a fake surface.
package nodetest

import (
	"testing"

	"interlock/internal/core/identity"
	"interlock/internal/node"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/surface"
	"interlock/internal/surface/surfacetest"
)

// Start returns a node that admits the app, and is stopped with the test.
func Start(t *testing.T, app *surfacetest.App, file *node.PolicyFile) *node.Node {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	p, err := policy.Allow(identity.DefaultTenant, "", []string{app.URL}, nil)
	check(err)
	listener, err := node.Listen(node.ListenConfig{Listen: "127.0.0.1:0"})
	check(err)
	storage, err := node.OpenStorage(t.Context(), node.StorageConfig{Dir: t.TempDir(), Create: true})
	check(err)
	n, err := node.Start(t.Context(), listener, storage, node.Config{
		Tenant: identity.DefaultTenant, Policy: p, PolicyFile: file, Capacity: session.DefaultCapacity, Warn: t.Logf,
		Surfaces: map[string]surface.Opener{policy.Browser: surfacetest.Opener(func(surface.Action) error { return nil })},
	})
	check(err)
	t.Cleanup(n.Stop)
	return n
}
