package session

import (
	"context"
	"strings"
	"sync"

	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// Try starts a target's surface with an exit that admits nothing, and gives it to use.
func Try(ctx context.Context, open surface.Opener, t *policy.Target, use func(surface.Surface) error) error {
	exit, err := gate.Closed()
	if err != nil {
		return err
	}
	defer exit.Close()
	leaveOpen := func(surface.Dialog) surface.Answer { return surface.LeaveOpen }
	started, err := open(ctx, surface.Config{Exit: exit, Dialog: leaveOpen, Scrub: strings.Clone, Setup: setupOf(t.For(policy.Who{}, t.Level), "", func(*policy.Target) {})})
	if err != nil {
		return err
	}
	defer started.Close()
	return use(started)
}

// programKey is equal for targets that run the same programs.
func programKey(t *policy.Target) string {
	if t.Root == "" && len(t.Apps) == 0 {
		return t.Surface
	}
	return t.Revision()
}

// programs knows the build of the program behind each surface, as it was last seen. Any goroutine may use it.
type programs struct {
	surfaces map[string]surface.Opener
	builds   sync.Map   // by programKey
	trials   keyedLocks // likewise
}

func (p *programs) note(t *policy.Target, build string) { p.builds.Store(programKey(t), build) }

func (p *programs) build(ctx context.Context, t *policy.Target) (build string, err error) {
	leave, err := p.trials.take(ctx, programKey(t))
	if err != nil {
		return "", err
	}
	defer leave()
	if known, ok := p.builds.Load(programKey(t)); ok {
		return known.(string), nil
	}
	err = Try(ctx, p.surfaces[t.Surface], t, func(started surface.Surface) error {
		build = started.Build()
		p.note(t, build)
		return nil
	})
	return build, err
}

// Program returns the build of the program that runs a target's interface, starting it once if need be.
func (h *Host) Program(ctx context.Context, t *policy.Target) (string, error) {
	return h.programs.build(ctx, t)
}
