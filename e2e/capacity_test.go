package e2e

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"interlock/internal/storage/store/storetest"
)

var (
	liveSessions   = flag.Int("live", 2, "how many sessions TestManyLiveSessions runs at once")
	sessionsInARow = flag.Int("sessions", 6, "how many sessions TestSessionsInARowLeakNothing opens")
)

func TestSessionsQueueForRoom(t *testing.T) {
	t.Parallel()
	f := newFolder(t, "check.sh", "true")
	s := f.workspace(2, "")
	s.policy += strings.Replace(strings.SplitN(s.policy, "targets:\n", 2)[1], "  app:", "  theirs:\n    tenant: other", 1)
	s.place, s.flags = storetest.Place{Dir: t.TempDir()}, []string{"--max-sessions", "2", "--max-tenant-sessions", "1", "--session-queue", "200ms"}
	one := serve(t, s)
	s.flags = []string{"--max-sessions", "1", "--max-tenant-sessions", "1", "--session-queue", "5m"}
	patient := serve(t, s)

	first := one.as("agent").open(object{})
	one.as("agent").try("open_session", object{}).fails("limit_reached", `tenant "local" already has 1`)
	queued, waiting := make(chan result), patient.as("agent")
	go func() { queued <- waiting.try("open_session", object{}) }()
	one.as("agent@other").open(object{}).call("close_session", object{})
	select {
	case r := <-queued:
		t.Fatalf("it did not wait: %s", r.text)
	default:
	}
	first.call("close_session", object{})
	(<-queued).ok()

	s.place.Dir, s.flags = t.TempDir(), []string{"--max-sessions", "1", "--session-queue", "0"}
	full := serve(t, s)
	only := full.as("agent").open(object{})
	full.as("agent@other").try("open_session", object{}).fails("limit_reached", "--max-sessions")
	only.call("close_session", object{})
	eventually(t, "its place is free", func() bool { return full.as("agent@other").try("open_session", object{}).Error == nil })
}

func TestSessionsThatAskAtOnceAllGetTheirTurn(t *testing.T) {
	t.Parallel()
	s := newFolder(t, "check.sh", "true").workspace(2, "")
	s.flags = []string{"--max-tenant-sessions", "1", "--session-queue", "5m"}
	one := serve(t, s)
	two := one.beside(s)
	var working sync.WaitGroup
	for _, a := range []*agent{one.as("agent"), one.as("agent"), two.as("agent"), two.as("agent")} {
		working.Go(func() {
			r := a.try("open_session", object{})
			if r.Error != nil {
				t.Errorf("it did not wait its turn: %s", r.text)
			}
			a.try("close_session", object{"session": r.Session})
		})
	}
	working.Wait()
}

func TestADrainingNodeKeepsNoOneQueued(t *testing.T) {
	t.Parallel()
	s := newFolder(t, "check.sh", "true").workspace(2, "")
	s.flags = []string{"--max-sessions", "1", "--session-queue", "20s", "--drain", "5m"}
	n := serve(t, s)
	first, second, queued := n.as("agent").open(object{}), n.as("agent"), make(chan result)
	go func() { queued <- second.try("open_session", object{}) }()
	_ = n.cmd.Process.Signal(syscall.SIGTERM)
	defer first.try("close_session", object{})
	(<-queued).fails("unavailable", "stopping")
}

// awaitSpare waits until the node has a browser that no session has, and that has gone quiet.
func (n *node) awaitSpare() (pids []int) {
	var busy string
	since := time.Now()
	eventually(n.t, "a browser is warm", func() bool {
		pids = descendants(n.cmd.Process.Pid)
		var now string
		for _, pid := range pids {
			if stat := strings.Fields(procFile(pid, "stat")); len(stat) > 14 {
				now += stat[13] + " "
			}
		}
		if now != busy || len(pids) == 0 {
			busy, since = now, time.Now()
		}
		return time.Since(since) > 400*time.Millisecond
	})
	return pids
}

func TestAWarmBrowserServesOneSessionUnderItsOwnPolicy(t *testing.T) {
	t.Parallel()
	s, trust := newTLSSite(t)
	s.page("/", `<p id="iban">canary</p><script>document.title = "visit " + (localStorage.n = +(localStorage.n ?? 0) + 1)</script>`+orderForm)
	n := serve(t, setup{policy: policyFor(s.URL, 2, `mask: ["#iban"]`), env: trust, warm: true})
	for served, tries := 0, 0; served < 2; tries++ {
		if tries == 8 {
			t.Fatalf("only %d of %d sessions got the warm browser", served, tries)
		}
		spare := n.awaitSpare()
		s.want(0, "POST")
		a := n.as("agent").open(object{})
		a.observe(object{}).says("visit 1", "[ref=e1]", "!canary")
		a.stage(a.click(`button "Save"`)).held()
		a.call("close_session", object{})
		if isAlive(spare[0]) { // it was quiet but not yet ready, so the session started its own
			continue
		}
		served++
		eventually(t, "the warm browser ends with the session that had it", func() bool { return !anyAlive(spare) })
	}
}

func middle(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2].Round(time.Millisecond)
}

func proportionalMiB(pids []int) (total int) {
	for _, pid := range pids {
		if found := regexp.MustCompile(`Pss:\s+(\d+)`).FindStringSubmatch(procFile(pid, "smaps_rollup")); found != nil {
			total += must(strconv.Atoi(found[1]))
		}
	}
	return total >> 10
}

// TestManyLiveSessions reports memory and speed, and asserts neither.
func TestManyLiveSessions(t *testing.T) {
	long(t)
	aloneIfSized(t, "live")
	s := newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{policy: policyFor(s.URL, 2, ""), warm: true})
	var agents []*agent
	var opening []time.Duration
	for range *liveSessions {
		a := n.as("agent")
		n.awaitSpare()
		started := time.Now()
		agents, opening = append(agents, a.open(object{})), append(opening, time.Since(started))
	}
	pid := n.cmd.Process.Pid
	t.Logf("open_session takes %s; %d sessions and a spare hold %d MiB, and Interlock %d", middle(opening), len(agents), proportionalMiB(n.awaitSpare()), proportionalMiB([]int{pid}))

	const rounds = 5
	var working sync.WaitGroup
	started := time.Now()
	for i, a := range agents {
		working.Go(func() {
			for round := range rounds {
				text := fmt.Sprintf("agent %d, round %d", i, round)
				a.stage(a.fill(`textbox "Reference"`, text)).says(text)
			}
		})
	}
	working.Wait()
	t.Logf("all at once, they do %.0f actions a second", float64(rounds*len(agents))/time.Since(started).Seconds())
}

func TestSessionsInARowLeakNothing(t *testing.T) {
	long(t)
	t.Parallel()
	s, temporary := newSite(t), t.TempDir()
	s.page("/", orderForm)
	n := serve(t, setup{policy: policyFor(s.URL, 2, ""), env: []string{"TMPDIR=" + temporary}})
	a, pid := n.as("agent"), n.cmd.Process.Pid
	// The store's pool of connections grows by itself, up to its limit.
	descriptors := func() (count int) {
		for _, entry := range must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))) {
			if target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%s", pid, entry.Name())); !strings.Contains(target, "interlock.db") {
				count++
			}
		}
		return count
	}
	before := descriptors()
	for i := 1; i <= *sessionsInARow; i++ {
		a.session = ""
		a.open(object{}).stage(a.click(`button "Save"`)).held()
		a.call("close_session", object{})
		if i%max(1, *sessionsInARow/10) == 0 {
			t.Logf("after %d sessions: %d MiB, %d descriptors", i, residentKiB(pid)>>10, descriptors())
		}
		a.views = ""
	}
	eventually(t, "no process and no descriptor is left", func() bool { return len(descendants(pid)) == 0 && descriptors() <= before+2 })
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
	s.want(0, "POST")
}
