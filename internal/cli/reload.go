package cli

import (
	"context"
	"os"
	"sync"
	"time"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// watchInterval is how often the policy file is read. A change counts once two reads agree, so that half a file never does.
const watchInterval = 250 * time.Millisecond

// watchPolicy puts each good version of the policy file in force, until stop.
func (o *options) watchPolicy(ctx context.Context, n *node) (stop func()) {
	n.noticeReleases(ctx)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	if info, err := os.Stat(o.policy); err == nil && info.Mode().IsRegular() { // a pipe can be read only once
		watching.Go(func() {
			judged := string(o.policyText)
			for last := judged; ; {
				select {
				case <-ctx.Done():
					return
				case <-time.After(watchInterval):
				}
				text, _ := readFile(o.policy, "the policy", policy.MaxSize) // reload says what is wrong
				if string(text) == last && last != judged {
					judged = last
					o.reload(ctx, n)
				}
				last = string(text)
			}
		})
	}
	return func() {
		cancel()
		watching.Wait()
	}
}

func (o *options) reload(ctx context.Context, n *node) {
	old := n.engine.Authority.Policy()
	p, err := o.loadPolicy()
	if err == nil {
		err = n.recordChanges(ctx, old, p)
	}
	if err == nil {
		err = n.engine.SetPolicy(ctx, p)
	}
	if err != nil {
		warn("the policy was not reloaded, and the old one stays in force:\n%v", err)
		return
	}
	n.noticeReleases(ctx)
	warn("the policy was reloaded; sessions on a target that it changes have ended")
}

func (n *node) recordChanges(ctx context.Context, old, now *policy.Policy) (err error) {
	record := func(kind string, these, others *policy.Policy) {
		for name, t := range these.Targets {
			if other := others.Targets[name]; err == nil && (other == nil || other.Revision() != t.Revision()) {
				err = n.log.Record(ctx, t.Tenant, audit.Entry{Kind: kind, Content: audit.Fields{"target": name, "revision": t.Revision()}})
			}
		}
	}
	record("policy.unloaded", old, now)
	record("policy.loaded", now, old)
	return err
}

// noticeReleases admits each gated target's first release, and names those that wait for an admin.
func (n *node) noticeReleases(ctx context.Context) {
	for name, t := range n.engine.Authority.Policy().Targets {
		if !t.Gated() {
			continue
		}
		program, err := n.host.Program(ctx, t)
		var r authority.Release
		if err == nil {
			r, err = n.engine.Authority.Notice(ctx, t, program)
		}
		if err != nil {
			warn("the release of %s is not known yet: %s", name, fault.Words(err))
		} else if r.State != authority.Admitted {
			warn("release %.12s of %s is %s, and runs only as a canary or once promoted; see `interlock release --help`", r.Digest, name, r.Standing())
		}
	}
}
