package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/agent/demo"
	"interlock/internal/agent/runner"
	"interlock/internal/storage/store/storetest"
)

var (
	kills = flag.Int("kills", 8, "how often TestCrashes kills a run, on each database")
	seed  = flag.Uint64("seed", 1, "the seed of TestCrashes")
	rows  = flag.Int("rows", 20, "how many rows TestALongRun sends")
)

// Where a run is killed. The server keeps it waiting there, so the binary needs no hook.
// The lost write comes first, so that the others run while its deadline passes.
var crashPoints = []string{"committing, lost", "prepared", "staged", "committing, saved", "sent", "verified", "at random", "at random"}

// TestCrashes mostly waits for a lost write's send deadline, so both databases share one of the places for parallel tests.
func TestCrashes(t *testing.T) {
	long(t)
	t.Parallel()
	var databases sync.WaitGroup
	databases.Go(func() { t.Run("sqlite", func(t *testing.T) { crashRuns(t, storetest.Place{Dir: t.TempDir()}) }) })
	databases.Go(func() { t.Run("postgres", func(t *testing.T) { crashRuns(t, storetest.Postgres(t)) }) })
	databases.Wait()
}

func crashRuns(t *testing.T, place storetest.Place) {
	s, random := newShop(t), rand.New(rand.NewPCG(*seed, 0))
	var trap atomic.Pointer[string]
	reached := make(chan struct{}, 1)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		point := trap.Load()
		if point == nil || !s.isAt(*point, r) || !trap.CompareAndSwap(point, nil) {
			return false
		}
		if *point == "committing, saved" {
			s.ServeHTTP(w, r)
		}
		reached <- struct{}{}
		<-r.Context().Done()
		return true
	}
	config := s.setup("none")
	config.place = place
	n := serve(t, setup{place: place})
	n.setup = config

	table := "reference,quantity\n"
	for i := range *kills {
		point := crashPoints[i%len(crashPoints)]
		table += fmt.Sprintf("row %d,%d\n", i, i+1)
		if point != "verified" && point != "at random" {
			trap.Store(&point)
		}
		forms, verified := len(s.got("GET /new")), len(n.effects(api.Verified))
		run := n.runCSV(table)
		switch point {
		case "verified":
			eventually(t, "a row is verified", func() bool { return len(n.effects(api.Verified)) > verified })
		case "at random":
			eventually(t, "a row is begun", func() bool { return len(s.got("GET /new")) > forms })
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		default:
			select {
			case <-reached:
			case <-time.After(time.Minute):
				t.Fatalf("run %d never came to %q: %s%s", i, point, &run.stdout, &run.stderr)
			}
		}
		run.kill()
	}

	outcomes := n.runCSV(table, "--json").outcomes()
	sends := map[string]int{}
	for _, post := range s.got("POST") {
		sends[post.form().Get("ref")]++
	}
	for _, o := range outcomes {
		saved := slices.ContainsFunc(s.rows, func(row object) bool { return row["ref"] == o.OperationID })
		if sends[o.OperationID] > 1 || saved != (o.State == api.Verified) || !saved && (o.State != api.Escalated || o.URL == "") {
			t.Errorf("sent %d times, saved: %v, and yet %+v", sends[o.OperationID], saved, o)
		}
	}
	eventually(t, "every effect has an outcome", func() bool {
		return !slices.ContainsFunc(n.effects(""), func(e api.Effect) bool {
			return !slices.Contains([]string{api.Verified, api.Escalated, api.Expired}, e.State)
		})
	})
	if len(outcomes) != *kills || len(n.effects(api.Escalated)) == 0 {
		t.Errorf("got %d rows, and no lost write among them", len(outcomes))
	}
	t.Logf("%d kills: %d verified, %d to reconcile", *kills, len(n.effects(api.Verified)), len(n.effects(api.Escalated)))
	n.cli("audit", "verify")
}

// isAt reports whether the run that makes this request has an effect at that point.
func (s *shop) isAt(point string, r *http.Request) bool {
	writes := s.got("POST /orders")
	wasSent := slices.ContainsFunc(writes, func(write received) bool { return write.form().Get("ref") == r.URL.Query().Get("ref") })
	switch point {
	case "prepared":
		return r.URL.Path == "/new"
	case "staged":
		return r.URL.Path == "/api/orders" && !wasSent
	case "sent":
		return r.URL.Path == "/api/orders" && wasSent
	}
	return r.Method == http.MethodPost
}

func residentKiB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := regexp.MustCompile(`RssAnon:\s+(\d+)`).FindSubmatch(status)
	if found == nil {
		return 0
	}
	return must(strconv.Atoi(string(found[1])))
}

// aloneIfSized gives a test the machine to itself only when its size is set by flag, which is when its figures are wanted.
func aloneIfSized(t *testing.T, size string) {
	if f := flag.Lookup(size); f.Value.String() == f.DefValue {
		t.Parallel()
	}
}

// TestALongRun reports its speed and memory, and asserts neither.
func TestALongRun(t *testing.T) {
	long(t)
	aloneIfSized(t, "rows")
	shop, dir := must(demo.OpenShop()), t.TempDir()
	defer shop.Close()
	if err := shop.WriteKit(dir); err != nil {
		t.Fatal(err)
	}
	n := serve(t, setup{policy: string(must(os.ReadFile(filepath.Join(dir, "policy.yaml"))))})
	table := "reference,product,quantity,address\n"
	for i := range *rows {
		table += fmt.Sprintf("PO-%d,Desk lamp,%d,\"Gate %d\nDock Road\"\n", i, i+1, i)
	}
	args := []string{"shop", "create_order", "--json", "--id-column", "reference", "--csv", write(t, filepath.Join(dir, "orders.csv"), table)}
	run := n.startRun(args...)
	n.approve(&n.tables(1)[0])
	started := time.Now()
	for tenths := 1; tenths < 10; tenths++ {
		eventually(t, "the run goes on", func() bool { return len(shop.Orders()) >= *rows*tenths/10 })
		pid := run.cmd.Process.Pid
		browser := 0
		for _, child := range descendants(pid) {
			browser += residentKiB(child)
		}
		t.Logf("%d rows after %.1f s; Interlock has %d MiB, its browser %d", len(shop.Orders()), time.Since(started).Seconds(), residentKiB(pid)>>10, browser>>10)
		if tenths <= 3 {
			run.kill()
			run = n.startRun(args...)
		}
	}
	outcomes := run.outcomes()
	t.Logf("%.1f rows a second, with three kills", float64(*rows)/time.Since(started).Seconds())

	orders := map[string]int{}
	for _, order := range shop.Orders() {
		orders[order.Reference]++
	}
	wrong := slices.DeleteFunc(slices.Clone(outcomes), func(o runner.Outcome) bool {
		return o.State == api.Verified && orders[o.OperationID] == 1 || o.State == api.Escalated && o.URL != "" && orders[o.OperationID] == 0
	})
	if len(outcomes) != *rows || len(wrong) > 0 {
		t.Errorf("of %d rows, these are wrong: %s", len(outcomes), must(json.Marshal(wrong)))
	}
	n.cli("audit", "verify")
}
