package program

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

// A warmUp runs the verify command on the host's files alone, in the background, to fill a generation of the cache.
// Its sandbox has no network and nothing of the agent's, so what it caches can be trusted to verify a patch.
type warmUp struct {
	generation *generation
	cancel     context.CancelFunc
	done       chan struct{}
}

// stop keeps what has been built so far. It takes nil too.
func (w *warmUp) stop() {
	if w != nil {
		w.cancel()
		<-w.done
	}
}

func (b *Base) cache() cache {
	if setup := b.Config.Setup; b.needs.System && len(setup.Verify) > 0 && setup.Caches != "" && setup.CacheKey != "" {
		return cache(setup.Caches + "/" + setup.CacheKey)
	}
	return ""
}

// verifier is the app that the verify command runs as.
func (b *Base) verifier(app surface.App) surface.App {
	// Go would reuse a test's result, though a program or a script that the test runs has changed.
	env := map[string]string{}
	maps.Copy(env, app.Env)
	env["GOFLAGS"] = strings.TrimSpace(env["GOFLAGS"] + " -count=1")
	return surface.App{Commands: app.Commands, Env: env, Rules: b.Config.Setup.Rules}
}

// fingerprint is equal for two fresh copies of the same files, for the same programs.
func (b *Base) fingerprint(o *Overlay) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(o.placed)) {
		if !isWithin(name, ".git") {
			_, _ = hash.Write([]byte(name + "\x00" + o.placed[name].hash))
		}
	}
	return fmt.Sprintf("%x %s", hash.Sum(nil), b.Build())
}

// warm starts a warm-up, unless one is under way or the cache was built from the files with this fingerprint.
// A cache only saves time, so a failure to build one is not reported.
func (b *Base) warm(fingerprint string) {
	c := b.cache()
	if c == "" || b.life.Err() != nil {
		return
	}
	last := c.newest()
	if last != nil && (last.Unused || last.Source != "" && last.Source == fingerprint) {
		last.release()
		return
	}
	g, lock, err := c.begin()
	if err != nil {
		last.release()
		return
	}
	ctx, cancel := context.WithTimeout(b.life, b.Config.Setup.Limits.Command)
	w, app := &warmUp{g, cancel, make(chan struct{})}, b.verifier(b.Config.Setup.Apps[""])
	b.warming.Store(w)
	b.closing.Go(func() {
		if state, usable := b.build(ctx, app, g, last); usable {
			_ = g.finish(state)
		}
		cancel()
		g.release()
		last.release()
		_ = lock.Close()
		close(w.done)
		c.prune()
	})
}

// build fills a generation, starting from a copy of the last, since sandboxes may be using that.
func (b *Base) build(ctx context.Context, app surface.App, g, last *generation) (state cacheState, usable bool) {
	const before, clockTick = "/before", 50 * time.Millisecond
	started := time.Now().Add(-clockTick)
	options := containerOptions{offline: true, mounts: []sandbox.Mount{g.mount(cachePath, sandbox.Writable)}}
	if state.BuiltAt = started; last != nil {
		state.BuiltAt, options.builtAt = last.BuiltAt, last.BuiltAt
		options.mounts = append(options.mounts, last.mount(before, sandbox.ReadOnly))
	}
	container, err := b.openContainer(ctx, app, options)
	if err != nil {
		return state, false
	}
	defer container.close()
	if last != nil && container.runQuietly(ctx, "cp", "-a", before+"/.", cachePath) != 0 {
		return state, false
	}
	verify := b.Config.Setup.Verify
	status := container.runQuietly(ctx, append([]string{b.programs[verify[0]].Found}, verify[1:]...)...)
	if !errors.Is(ctx.Err(), context.Canceled) { // one that ran out of time would again
		state.Source = b.fingerprint(container.Overlay)
	}
	if cached, err := os.ReadDir(g.files()); status == 0 {
		state.BuiltAt, state.Unused = started, err == nil && len(cached) == 0
	}
	return state, true
}

// runQuietly runs a command at the lowest priority, and returns its exit status.
func (r *Container) runQuietly(ctx context.Context, argv ...string) int {
	nothing, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return -1
	}
	defer func() { _ = nothing.Close() }()
	p, err := r.Run(sandbox.Command{Path: "/usr/bin/nice", Argv: append([]string{"nice", "-n", "19"}, argv...), Env: r.env, Files: []*os.File{nothing, nothing, nothing}})
	if err != nil {
		return -1
	}
	select {
	case <-p.Done:
	case <-ctx.Done():
	}
	_ = r.Clear() // if that fails, the container has gone
	<-p.Done
	return p.Exit.Code
}

// openCached makes a sandbox that has a generation of the cache under its layer, and takes over that generation's lock.
func (b *Base) openCached(ctx context.Context, app surface.App, g *generation, options containerOptions) (*Container, error) {
	if g == nil {
		return b.openContainer(ctx, app, options)
	}
	cached := options
	cached.mounts, cached.builtAt, cached.closed = []sandbox.Mount{g.mount(cachePath, sandbox.Layered)}, g.BuiltAt, g.release
	container, err := b.openContainer(ctx, app, cached)
	if err != nil && ctx.Err() == nil { // root in a container cannot hand the cache over
		return b.openContainer(ctx, app, options)
	}
	return container, err
}

// openForAgent makes the agent's sandbox. With no cache yet, it gets the one that is being built, which stops by its first command.
func (b *Base) openForAgent(ctx context.Context, options containerOptions) (*Container, error) {
	g := b.cache().newest()
	if g == nil {
		if b.warm(""); b.warming.Load() != nil {
			b.shared = b.warming.Load()
			if folder, err := lockFolder(b.shared.generation.Name(), unix.LOCK_SH); err == nil {
				g = &generation{File: folder}
			}
		}
	}
	container, err := b.openCached(ctx, b.App(), g, options)
	if err == nil && b.cache() != "" {
		b.source = b.fingerprint(container.Overlay)
		b.warm(b.source)
	}
	return container, err
}

// settleCache stops a warm-up that is writing to the agent's cache, which a command must not see change. It reports whether there was one.
func (b *Base) settleCache() bool {
	if b.shared == nil {
		return false
	}
	b.shared.stop()
	b.shared = nil
	for name := range b.changes().edits { // or Cargo would take them for older than what was built meanwhile
		_ = sandbox.AsInside(func() error { return b.Container.Files.Chtimes(name, time.Time{}, time.Now()) })
	}
	return true
}
