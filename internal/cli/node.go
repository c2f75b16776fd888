package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/policy"
	"interlock/internal/storage/keyring"
	"interlock/internal/surface"
)

// startNode starts a node as the flags say. With anyPort, it takes a free port if the default one is busy.
func (o *options) startNode(ctx context.Context, p *policy.Policy, anyPort bool) (*node.Node, error) {
	config, err := o.nodeConfig(p)
	if err != nil {
		return nil, err
	}
	listener, err := node.Listen(node.ListenConfig{
		Listen: o.listen, Advertise: o.advertise, TLSCert: o.tlsCert, TLSKey: o.tlsKey, PlainHTTP: o.plainHTTP, AnyPort: anyPort, Shared: o.database != "", Warn: warn,
	})
	if err != nil {
		return nil, err
	}
	storage, err := o.openStorage(ctx)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if err = o.settleTrust(ctx, storage, config.Provider); err == nil {
		err = o.checkRegionMoves(ctx, storage, config.Regions)
	}
	if err != nil {
		storage.Close()
		return nil, errors.Join(err, listener.Close())
	}
	return node.Start(ctx, listener, storage, config)
}

func (o *options) nodeConfig(p *policy.Policy) (c node.Config, err error) {
	if o.capacity.Node < 1 || o.capacity.Tenant < 0 {
		return c, fault.New(fault.InvalidInput, "--max-sessions must be at least 1, and --max-tenant-sessions at least 0").Next("Correct it, or leave it out.")
	}
	c = node.Config{
		Tenant: o.tenant, Policy: p, PolicyFile: o.policyFile(), Surfaces: o.surfaces(), Capacity: o.capacity, Warm: o.warm, PlaysQueue: o.playsQueue, Tools: o.tools.chosen(),
		Agent: o.agent, OpenBrowser: openBrowser, Warn: warn,
	}
	errs := [6]error{identity.CheckTenant(o.tenant)}
	c.Network, errs[1] = o.network()
	c.Public, errs[2] = o.publicAddress()
	c.Notify, errs[3] = o.notifier(c.Network)
	c.Provider, errs[4] = o.oidc.provider(o.tenant, c.Network)
	c.Regions, errs[5] = o.bindings()
	return c, cmp.Or(errs[:]...)
}

// policyFile returns --policy if it can be watched. A pipe can be read only once, and the demo reads no file.
func (o *options) policyFile() *node.PolicyFile {
	if info, err := os.Stat(o.policy); err != nil || !info.Mode().IsRegular() || o.policyText == nil {
		return nil
	}
	return &node.PolicyFile{Text: o.policyText, Parse: o.policyOf, Read: func() ([]byte, error) { return readFile(o.policy, "the policy", policy.MaxSize) }}
}

func (o *options) surfaces() map[string]surface.Opener {
	data, _ := o.dataDir() // with none, nothing starts
	return node.Surfaces{Browser: o.browser, Unsealed: o.unsealed, OwnFiles: o.ownFiles, Caches: filepath.Join(data, "caches")}.Openers()
}

// ownFiles includes the master keys that rotation has left beside the present one.
func (o *options) ownFiles() []string {
	data, _ := o.dataDir() // with none, nothing starts
	own := []string{data, o.masterKey, o.tlsKey, o.policy}
	if o.masterKey != "" {
		own = append(own, keyring.Retired(o.masterKey)...)
	}
	return slices.DeleteFunc(own, func(path string) bool { return path == "" })
}

func (o *options) warnIfUnsealed() {
	if o.unsealed {
		warn("--unsealed: the browser runs with no sandbox around it, and without its own if this host allows none. A page that breaks it can " +
			"go round the gate and read this user's files, and any program on this machine can use a session's gate. Every receipt is marked unsealed")
	}
}
