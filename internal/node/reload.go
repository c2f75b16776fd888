package node

import (
	"context"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
)

// watchInterval is how often the policy file is read. A change counts once two reads agree, so that half a file never does.
const watchInterval = 250 * time.Millisecond

const notReloaded = "the policy was not reloaded, and the old one stays in force:\n%v"

// A PolicyFile is a file that the policy in force came from.
type PolicyFile struct {
	// Text is what it held then.
	Text  []byte
	Read  func() ([]byte, error)
	Parse func([]byte) (*policy.Policy, error)
}

// watchPolicy puts each good version of the file in force, until ctx ends.
func (n *Node) watchPolicy(ctx context.Context, file PolicyFile) {
	judged := string(file.Text)
	for last, tried := judged, judged; pulse.Sleep(ctx, watchInterval); {
		text, err := file.Read()
		if string(text) == last && last != judged {
			if err != nil {
				n.config.Warn(notReloaded, err)
			}
			if err != nil || n.reload(ctx, file, text, last != tried) {
				judged = last
			}
			tried = last
		}
		last = string(text)
	}
}

// reload reports whether the text has been judged, which it has not if the store failed. That is said only the first time.
func (n *Node) reload(ctx context.Context, file PolicyFile, text []byte, first bool) (judged bool) {
	warn := n.config.Warn
	p, err := file.Parse(text)
	if err != nil {
		warn(notReloaded, err)
		return true
	}
	if err = n.Core.Authority.RecordChanges(ctx, p); err == nil {
		err = n.Core.SetPolicy(ctx, p)
	}
	if err != nil {
		if first {
			warn("the policy will be reloaded once the store works, and the old one stays in force until then:\n%v", err)
		}
		return false
	}
	n.registerReleases(ctx)
	warn("the policy was reloaded; sessions on a target that it changes have ended")
	return true
}

// registerReleases admits each gated target's first release, and names those that wait for an admin.
func (n *Node) registerReleases(ctx context.Context) {
	for name, t := range n.Core.Authority.Policy().Targets {
		if !t.Gated() {
			continue
		}
		program, err := n.Host.Program(ctx, t)
		var r authority.Release
		if err == nil {
			r, err = n.Core.Authority.Releases().Register(ctx, t, program)
		}
		if err != nil {
			n.config.Warn("the release of %s is not known yet: %s", name, fault.Words(err))
		} else if r.State != authority.Admitted {
			n.config.Warn("release %.12s of %s is %s, and runs only as a canary or once promoted; see `interlock release --help`", r.Digest, name, r.Standing())
		}
	}
}
