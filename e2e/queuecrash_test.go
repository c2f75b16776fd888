package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// Where a node is killed as it plays the queue. The app keeps it waiting there.
var queueCrashPoints = []string{"sent, saved", "replaying", "sent, lost", "at random"}

// TestCrashesOfTheQueue kills the node that plays it, and starts another, half as often as -kills says.
func TestCrashesOfTheQueue(t *testing.T) {
	long(t)
	t.Parallel()
	var databases sync.WaitGroup
	databases.Go(func() { t.Run("sqlite", func(t *testing.T) { crashQueue(t, storetest.Place{Dir: t.TempDir()}) }) })
	databases.Go(func() { t.Run("postgres", func(t *testing.T) { crashQueue(t, storetest.Postgres(t)) }) })
	databases.Wait()
}

func crashQueue(t *testing.T, place storetest.Place) {
	crashes, random := *kills/2, rand.New(rand.NewPCG(*seed, 1))
	g := newRegister(t, 2*crashes)
	var trap atomic.Pointer[string]
	reached := make(chan struct{}, 1)
	g.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		point := trap.Load()
		if point == nil || !strings.HasPrefix(r.URL.Path, "/customers/") || strings.HasPrefix(*point, "sent") != (r.Method == http.MethodPost) || !trap.CompareAndSwap(point, nil) {
			return false
		}
		if reached <- struct{}{}; *point == "at random" {
			return false
		}
		if *point == "sent, saved" {
			g.ServeHTTP(w, r)
		}
		<-r.Context().Done()
		return true
	}
	config := setup{place: place, flags: []string{"--allow", g.URL}}
	n := start(t, config)
	var all []*api.Effect
	for i := range crashes {
		n.call("open_session", object{})
		pair := []*api.Effect{n.queueLimit(2*i+1, "900"), n.queueLimit(2*i+2, "900")}
		point := queueCrashPoints[i%len(queueCrashPoints)]
		trap.Store(&point)
		n.approveAll(pair...)
		select {
		case <-reached:
		case <-time.After(time.Minute):
			t.Fatalf("round %d never came to %q", i, point)
		}
		if point == "at random" {
			time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
		}
		must(0, n.cmd.Process.Kill())
		keys := n.keys
		n, all = start(t, config), append(all, pair...)
		n.keys = keys
		eventually(t, "another node carries on", func() bool { return len(n.effects(api.Queued)) == 0 })
	}
	eventually(t, "no send is under way", func() bool { return len(n.effects(api.Committing)) == 0 })
	states := map[string]int{}
	for i, e := range all {
		e = n.readback(e).Effect
		sends := 0
		for _, post := range g.got("POST") {
			if post.uri == fmt.Sprint("/customers/", i+1) {
				sends++
			}
		}
		saved := g.limits[i+1] == "900"
		if states[e.State]++; sends > 1 || e.State == api.Verified && !saved || e.State != api.Verified && e.State != api.Unknown {
			t.Errorf("sent %d times, saved: %v, and yet %+v", sends, saved, e)
		}
	}
	if t.Logf("%d kills: %v", crashes, states); states[api.Unknown] < 2 || states[api.Verified] < crashes/2 {
		t.Errorf("the kills did not leave both kinds: %v", states)
	}
	n.cli("audit", "verify")
}
