package authority

import (
	"context"
	"slices"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// decideRelease changes the release whose digest begins so, for each target that has it.
func (a *Authority) decideRelease(ctx context.Context, admin identity.Actor, digest, event string, do func(*store.Tx, *Release, []Release) error) (decided []Release, err error) {
	err = a.administer(ctx, admin, event, func(tx *store.Tx) (any, error) {
		all, err := list[Release](a, tx, kindRelease)
		for _, r := range all {
			if err == nil && r.is(digest) {
				others := slices.DeleteFunc(slices.Clone(all), func(o Release) bool { return o.Target != r.Target || o.Digest == r.Digest })
				if err = do(tx, &r, others); err == nil {
					decided, err = append(decided, r), a.putRelease(tx, r)
				}
			}
		}
		if err == nil && decided == nil {
			err = noRelease(digest)
		}
		return decided, err
	})
	return decided, err
}

func (a *Authority) checkEnabled(tx *store.Tx, r *Release) error {
	switches, err := list[Switch](a, tx, kindSwitch)
	for _, w := range switches {
		if w.Scope == "build" && w.Stops(Scope{Release: r.Digest, Build: r.Build, Program: r.Program}, nil, Need{}) != nil {
			return fault.New(fault.SwitchedOff, "release %.12s is disabled", r.Digest).Next("If it is sound after all, lift the switch %s first.", w.ID)
		}
	}
	return err
}

// StartCanary gives a release that percentage of new sessions, if it has passed the suite that it names.
func (a *Authority) StartCanary(ctx context.Context, admin identity.Actor, digest string, share int) ([]Release, error) {
	return a.decideRelease(ctx, admin, digest, "release.canary", func(tx *store.Tx, r *Release, _ []Release) error {
		if share < 1 || share > 100 || r.State == Admitted {
			return fault.New(fault.InvalidInput, "a canary is a release that is not admitted, on 1 to 100 percent of sessions").Next("Check the digest and the share.")
		}
		r.State, r.Share = Canary, share
		if err := a.checkEnabled(tx, r); err != nil {
			return err
		}
		return a.CheckGrade(tx, r)
	})
}

// Promote admits a release that has passed the suite that it names, and retires the one that was.
func (a *Authority) Promote(ctx context.Context, admin identity.Actor, digest string) ([]Release, error) {
	return a.decideRelease(ctx, admin, digest, "release.promoted", func(tx *store.Tx, r *Release, others []Release) error {
		r.State, r.Share = Admitted, 0
		err := a.checkEnabled(tx, r)
		if err == nil {
			err = a.CheckGrade(tx, r)
		}
		for _, other := range others {
			if other.State == Admitted && err == nil {
				other.State, r.Replaced = Retired, other.Digest
				err = a.putRelease(tx, other)
			}
		}
		return err
	})
}

// RollBack disables a release, under any target's name. If it was admitted, the one that it replaced is so again.
func (a *Authority) RollBack(ctx context.Context, admin identity.Actor, digest string) ([]Release, error) {
	return a.decideRelease(ctx, admin, digest, "release.rolled_back", func(tx *store.Tx, r *Release, others []Release) error {
		_, err := a.throw(tx, admin, Switch{Scope: "build", Value: r.Digest, Reason: "rolled back"})
		for _, other := range others {
			if r.State == Admitted && other.Digest == r.Replaced && other.State == Retired && err == nil {
				other.State = Admitted
				err = a.putRelease(tx, other)
			}
		}
		r.State, r.Share = RolledBack, 0
		return err
	})
}
