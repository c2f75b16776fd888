package authority

import (
	"context"
	"slices"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// change changes the release whose digest begins so, for each target that has it.
func (rs Releases) change(ctx context.Context, admin identity.Actor, digest, event string, do func(*store.Tx, *Release, []Release) error) ([]Release, error) {
	return changeSetting(ctx, rs.a, admin, AdminLoosens, event, func(tx *store.Tx) (decided []Release, err error) {
		all, err := rs.a.releases.list(tx)
		for _, r := range all {
			if err == nil && r.is(digest) {
				others := slices.DeleteFunc(slices.Clone(all), func(o Release) bool { return o.Target != r.Target || o.Digest == r.Digest })
				if err = do(tx, &r, others); err == nil {
					decided, err = append(decided, r), rs.put(tx, r)
				}
			}
		}
		if err == nil && decided == nil {
			err = noRelease(digest)
		}
		return decided, err
	})
}

func (rs Releases) checkEnabled(tx *store.Tx, r *Release) error {
	switches, err := rs.a.switches.list(tx)
	for _, w := range switches {
		if w.Scope == "build" && w.Stops(Scope{Release: r.Digest, Build: r.Build, Program: r.Program}, nil, Need{}) != nil {
			return fault.New(fault.SwitchedOff, "release %.12s is disabled", r.Digest).Next("If it is sound after all, lift the switch %s first.", w.ID)
		}
	}
	return err
}

// StartCanary gives a release that percentage of new sessions, if it has passed the suite that it names.
func (rs Releases) StartCanary(ctx context.Context, admin identity.Actor, digest string, share int) ([]Release, error) {
	return rs.change(ctx, admin, digest, "release.canary", func(tx *store.Tx, r *Release, _ []Release) error {
		if share < 1 || share > 100 || r.State == Admitted {
			return fault.New(fault.InvalidInput, "a canary is a release that is not admitted, on 1 to 100 percent of sessions").Next("Check the digest and the share.")
		}
		r.State, r.Share = Canary, share
		if err := rs.checkEnabled(tx, r); err != nil {
			return err
		}
		return rs.checkGrade(tx, r)
	})
}

// Promote admits a release that has passed the suite that it names, and retires the one that was.
func (rs Releases) Promote(ctx context.Context, admin identity.Actor, digest string) ([]Release, error) {
	return rs.change(ctx, admin, digest, "release.promoted", func(tx *store.Tx, r *Release, others []Release) error {
		r.State, r.Share = Admitted, 0
		err := rs.checkEnabled(tx, r)
		if err == nil {
			err = rs.checkGrade(tx, r)
		}
		for _, other := range others {
			if other.State == Admitted && err == nil {
				other.State, r.Replaced = Retired, other.Digest
				err = rs.put(tx, other)
			}
		}
		return err
	})
}

// RollBack disables a release, under any target's name. If it was admitted, the one that it replaced is so again.
func (rs Releases) RollBack(ctx context.Context, admin identity.Actor, digest string) ([]Release, error) {
	return rs.change(ctx, admin, digest, "release.rolled_back", func(tx *store.Tx, r *Release, others []Release) error {
		_, err := rs.a.Switches().put(tx, admin, Switch{Scope: "build", Value: r.Digest, Reason: "rolled back"})
		for _, other := range others {
			if r.State == Admitted && other.Digest == r.Replaced && other.State == Retired && err == nil {
				other.State = Admitted
				err = rs.put(tx, other)
			}
		}
		r.State, r.Share = RolledBack, 0
		return err
	})
}
