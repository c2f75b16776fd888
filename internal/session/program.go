package session

import (
	"context"
	"strings"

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
	started, err := open(ctx, surface.Config{Exit: exit, Dialog: leaveOpen, Scrub: strings.Clone, Setup: setupOf(t.For(policy.Who{}, t.Level), "")})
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

// Program returns the build of the program that runs a target's interface, starting it once if need be.
func (h *Host) Program(ctx context.Context, t *policy.Target) (build string, err error) {
	leave, err := h.trials.take(ctx, programKey(t))
	if err != nil {
		return "", err
	}
	defer leave()
	if known, ok := h.programs.Load(programKey(t)); ok {
		return known.(string), nil
	}
	err = Try(ctx, h.surfaces[t.Surface], t, func(started surface.Surface) error {
		build = started.Build()
		h.programs.Store(programKey(t), build)
		return nil
	})
	return build, err
}
