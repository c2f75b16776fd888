package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/storage/store/storetest"
)

var (
	queuedWrites = flag.Int("queued", 10, "how many writes wait in TestAFullQueue")
	idleTime     = flag.Duration("idle", time.Second, "how long TestAFullQueue measures for")
)

// A storedWrite is one that is only ever queued.
type storedWrite struct {
	change.Fixed
	number int
}

func (w storedWrite) Change() change.Change {
	id := strconv.Itoa(w.number)
	return change.Change{Kind: change.Request, Method: "POST", Path: "/customers/" + id, Digest: id, Fields: []change.Field{{Name: "limit", Value: id, In: change.InBody}}}
}

func (storedWrite) Connect(context.Context) (change.Sender, error) { return nil, change.ErrNotSent }
func (storedWrite) Drop()                                          {}

// processorTime returns how much of it a process has used.
func processorTime(pid int) time.Duration {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	fields := strings.Fields(rest)
	return time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * time.Second / 100
}

// TestAFullQueue holds no browser. It reports the processor time of a node that has played a write, and so polls for jobs, and does not assert it.
func TestAFullQueue(t *testing.T) {
	long(t)
	aloneIfSized(t, "queued")
	g, place := newRegister(t, 1), storetest.Place{Dir: t.TempDir()}
	n := start(t, setup{place: place, flags: []string{"--allow", g.URL}})
	played := n.queueLimit(1, "150")
	n.call("close_session", object{})
	n.approve(played)
	n.awaitEnd(n.awaitEffect(played, api.Verified).ReplayedIn)

	ctx, filler := t.Context(), coretest.New(t, place, must(policy.Allow("local", "", []string{g.URL}, nil)))
	for i := range *queuedWrites { // a session for each is the costlier case
		scope := must(filler.Authority.Scope(ctx, authority.Request{Actor: identity.StdioAgent("local")}))
		must(0, filler.Registry.Journal().Register(ctx, scope, filler.Authority.InForce("local", scope.Target), time.Now().Add(time.Hour), 0))
		e := must(filler.Proposals.Propose(ctx, scope, nil, effect.Caught{Proposal: storedWrite{number: i}}))
		must(filler.Proposals.CommitLater(ctx, scope.Actor, e.ID, ""))
		must(0, filler.Stopper.EndSession(ctx, "local", scope.Session, api.Ending{Reason: "done"}))
	}
	if waiting := len(n.effects(api.Queued)); waiting != *queuedWrites {
		t.Fatalf("%d writes wait", waiting)
	}
	pid := n.cmd.Process.Pid
	eventually(t, "no browser runs", func() bool { return len(descendants(pid)) == 0 })
	before := processorTime(pid)
	<-time.After(*idleTime)
	t.Logf("%d waiting writes: %.2f%% of a core, %d MiB", *queuedWrites, 100*(processorTime(pid)-before).Seconds()/idleTime.Seconds(), residentKiB(pid)>>10)
}
