//go:build apps

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/server/mcp"
	"interlock/internal/storage/store/storetest"
)

var operations = flag.Int("operations", 48, "how many operations TestAppThreeNodes makes")

// What happens while the shop has an order's request in hand. The other agents' work is wherever it happens to be.
const (
	diesUnsaved  = "its node dies, and the write is lost"
	diesSaved    = "its node dies, and the write is saved"
	diesUnsent   = "its node dies before it sends"
	databaseDies = "PostgreSQL crashes"
)

var mishaps = []string{diesUnsaved, databaseDies, diesSaved, diesUnsent}

// A trio is three nodes, each with its own data folder, on one PostgreSQL and one bucket.
type trio struct {
	nodes  [3]atomic.Pointer[node]
	key    string
	owners sync.Map // an order's reference to the place of the node that makes it
}

// A clerk is an agent that sends each call to any node.
type clerk struct {
	*trio
	random  *rand.Rand
	session string
	owner   int
}

func (c *clerk) call(ctx context.Context, at int, tool string, args object) *api.Result {
	if tool != api.ToolOpen {
		args["session"] = c.session
	}
	return mcp.Remote(c.nodes[at].Load().url, c.key).With(ctx, tool, args)
}

// order reports whether the reference's id is spent. After any failure it starts again, as a careless agent would.
func (c *clerk) order(ctx context.Context, reference string) (spent bool) {
	if c.session == "" {
		c.owner = c.random.IntN(3)
		c.session = c.call(ctx, c.owner, api.ToolOpen, object{"blank": true}).Session
	}
	anywhere := func(tool string, args object) *api.Result { return c.call(ctx, c.random.IntN(3), tool, args) }
	r := anywhere(api.ToolPrepare, object{"operation": "order", "operation_id": reference, "params": object{"reference": reference, "quantity": 3}})
	if r.Error == nil && r.Effect.Session == c.session && r.Effect.State == api.Prepared {
		c.owners.Store(reference, c.owner)
		if r = anywhere(api.ToolStage, object{"observation": r.Observation, "actions": []object{{"kind": "play", "effect": r.Effect.ID}}}); r.Error == nil {
			r = anywhere(api.ToolCommit, object{"effect": r.Effect.ID})
		}
	}
	if r.Error != nil || r.Effect.Session == c.session && r.Effect.State != api.Verified {
		anywhere(api.ToolClose, object{})
		c.session = ""
	}
	if e := r.Effect; e != nil && e.Sent == api.SentNo && e.Session != c.session { // an earlier close was lost too, and that session has the id
		mcp.Remote(c.nodes[c.random.IntN(3)].Load().url, c.key).With(ctx, api.ToolClose, object{"session": e.Session})
	}
	return r.Effect != nil && r.Effect.Sent != api.SentNo
}

// work has three clerks make every order, and closes the channel when all are spent.
func (t *trio) work(ctx context.Context, references []string) <-chan struct{} {
	done := make(chan struct{})
	var clerks sync.WaitGroup
	for i := range 3 {
		clerks.Go(func() {
			c := &clerk{trio: t, random: rand.New(rand.NewPCG(*seed, uint64(i)))}
			var left []string
			for j := i; j < len(references); j += 3 {
				left = append(left, references[j])
			}
			for tick := time.Tick(100 * time.Millisecond); len(left) > 0 && ctx.Err() == nil; {
				reference := left[0]
				if left = left[1:]; !c.order(ctx, reference) { // a dead node's session may hold its id a while yet
					left = append(left, reference)
					<-tick
				}
			}
			c.call(ctx, c.owner, api.ToolClose, object{})
		})
	}
	go func() { clerks.Wait(); close(done) }()
	return done
}

type mishap struct {
	what, reference string
	over            chan struct{}
}

// plot has the shop stop at some orders, until their mishap is over. Readbacks notes when each order is first read back after its own.
func (s *shop) plot(references []string, readbacks *sync.Map) <-chan mishap {
	var planned, struck sync.Map
	count := max(len(mishaps), len(references)/40)
	for i := range count {
		planned.Store(references[3+i*len(references)/count], mishaps[i%len(mishaps)])
	}
	due := make(chan mishap, count)
	s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		reference, sending := r.FormValue("ref"), r.Method == http.MethodPost
		if at, ok := struck.LoadAndDelete(reference); ok {
			readbacks.Store(reference, time.Since(at.(time.Time)))
		}
		what, _ := planned.Load(reference)
		if what == nil || sending == (what == diesUnsent) || !planned.CompareAndDelete(reference, what) {
			return false
		}
		if what == diesSaved {
			s.ServeHTTP(w, r)
		}
		if what == diesSaved || what == diesUnsaved {
			struck.Store(reference, time.Now())
		}
		m := mishap{what.(string), reference, make(chan struct{})}
		due <- m
		select {
		case <-m.over:
		case <-r.Context().Done():
		}
		return what != databaseDies
	}
	return due
}

func (n *node) allEffects() (all []api.Effect) {
	for page := (struct{ Effects []api.Effect }{}); page.Effects == nil || len(page.Effects) > 0; all = append(all, page.Effects...) {
		page.Effects = nil
		if err := json.Unmarshal([]byte(n.wantStatus(200, "auditor", fmt.Sprint("GET /v1/effects?limit=1000&offset=", len(all)), nil)), &page); err != nil {
			n.t.Fatal(err)
		}
	}
	return all
}

func TestAppThreeNodes(t *testing.T) {
	t.Parallel() // it waits out leases
	s, postgres, bucket := newShop(t), storetest.NewServer(t), newBucket(t)
	references := make([]string, *operations)
	for i := range references {
		references[i] = fmt.Sprint("order ", i)
	}
	var readbacks sync.Map
	due := s.plot(references, &readbacks)

	config, database, fleet := bucket.with(s.setup("none")), postgres.Place(t).Database, &trio{}
	config.env = append(config.env, "INTERLOCK_MASTER_KEY="+filepath.Join(t.TempDir(), "master.key"))
	config.warm = true
	startNode := func(at int) {
		config.place = storetest.Place{Database: database}
		fleet.nodes[at].Store(serve(t, config))
	}
	for at := range fleet.nodes {
		startNode(at)
	}
	fleet.key = fleet.nodes[0].Load().key("agent")

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute+time.Duration(*operations)*time.Second)
	defer cancel()
	started, happened := time.Now(), map[string]int{}
	for done := fleet.work(ctx, references); done != nil; {
		select {
		case m := <-due:
			if owner, _ := fleet.owners.Load(m.reference); m.what == databaseDies {
				postgres.Crash(t)
			} else {
				doomed := fleet.nodes[owner.(int)].Load().cmd
				_, _ = doomed.Process.Kill(), doomed.Wait()
				startNode(owner.(int))
			}
			happened[m.what]++
			close(m.over)
		case <-done:
			done = nil
		}
	}
	took := time.Since(started)
	<-fleet.work(ctx, references) // every id once more
	if ctx.Err() != nil {
		n := fleet.nodes[0].Load()
		t.Fatalf("only %d orders were sent; these wait: %+v", len(s.got("POST")), append(n.effects(api.Prepared), n.effects(api.Staged)...))
	}

	n := fleet.nodes[0].Load()
	for _, state := range []string{api.Prepared, api.Staged, api.Committing, api.Unknown} {
		eventually(t, "no effect is "+state, func() bool { return len(n.effects(state)) == 0 })
	}
	sends, states, outcomes := map[string]int{}, map[string]int{}, map[string][]string{}
	for _, post := range s.got("POST") {
		sends[post.form().Get("ref")]++
	}
	for _, e := range n.allEffects() {
		states[e.State]++
		if e.Sent != api.SentNo {
			outcomes[e.OperationID] = append(outcomes[e.OperationID], e.State)
		}
	}
	for _, reference := range references {
		want := api.Escalated
		if slices.ContainsFunc(s.rows, func(row object) bool { return row["ref"] == reference }) {
			want = api.Verified
		}
		if sends[reference] > 1 || !slices.Equal(outcomes[reference], []string{want}) {
			t.Errorf("%s was sent %d times and should be %s, but is %v", reference, sends[reference], want, outcomes[reference])
		}
	}
	var slowest time.Duration
	for _, after := range readbacks.Range {
		slowest = max(slowest, after.(time.Duration))
	}
	if states[api.Escalated] == 0 || states[api.Expired] == 0 || slowest == 0 || happened[databaseDies] == 0 {
		t.Error("the mishaps left no mark")
	}
	t.Logf("%d operations in %.0f s through %v: %v; a dead node's write was read back within %.1f s; %d objects in the bucket",
		*operations, took.Seconds(), happened, states, slowest.Seconds(), len(bucket.objects("local/")))
	t.Log(n.cli("audit", "verify"))
}
