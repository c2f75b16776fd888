package cli

import (
	"context"
	"os"
	"sync"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// watchInterval is how often the policy file is read. A change counts once two reads agree, so that half a file never does.
const watchInterval = 250 * time.Millisecond

const notReloaded = "the policy was not reloaded, and the old one stays in force:\n%v"

// watchPolicy puts each good version of the policy file in force, until stop.
func (o *options) watchPolicy(ctx context.Context, n *node) (stop func()) {
	n.noticeReleases(ctx)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	if info, err := os.Stat(o.policy); err == nil && info.Mode().IsRegular() && o.policyText != nil { // a pipe can be read only once, and the demo reads no file
		watching.Go(func() {
			judged := string(o.policyText)
			for last, tried := judged, judged; ; {
				select {
				case <-ctx.Done():
					return
				case <-time.After(watchInterval):
				}
				text, err := readFile(o.policy, "the policy", policy.MaxSize)
				if string(text) == last && last != judged {
					if err != nil {
						warn(notReloaded, err)
					}
					if err != nil || o.reload(ctx, n, text, last != tried) {
						judged = last
					}
					tried = last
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

// reload reports whether the file has been judged, which it has not if the store failed. That is said only the first time.
func (o *options) reload(ctx context.Context, n *node, text []byte, first bool) (judged bool) {
	p, err := o.policyOf(text)
	if err != nil {
		warn(notReloaded, err)
		return true
	}
	if err = n.engine.Authority.RecordChanges(ctx, p); err == nil {
		err = n.engine.SetPolicy(ctx, p)
	}
	if err != nil {
		if first {
			warn("the policy will be reloaded once the store works, and the old one stays in force until then:\n%v", err)
		}
		return false
	}
	n.noticeReleases(ctx)
	warn("the policy was reloaded; sessions on a target that it changes have ended")
	return true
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
