package core_test

import (
	"context"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/coretest"
	"interlock/internal/core/run"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestWhichRunsANodeCarriesOn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		ctx, played := t.Context(), map[string][]int{}
		p, _ := policy.Allow("local", "", []string{"app.test"}, nil)
		r := &rig{Node: coretest.New(t, place, p, func(c *core.Config) {
			c.MaxSessions, c.RunPlayer = 4, func(_ context.Context, part *run.Part) error {
				played[part.Run.ID] = append(played[part.Run.ID], part.Lanes...)
				return nil
			}
		})}
		scope := r.session(t)
		start := func(id string, change func(*run.Plan)) string {
			plan := run.Plan{By: &person, Detail: run.Detail{Scope: scope, Operations: []string{"order"}, Lanes: 2}, Rows: []*run.Row{{Row: api.Row{ID: id}}}}
			change(&plan)
			started, err := r.Runs.Start(ctx, plan)
			check(t, err)
			return started.ID
		}
		wantLanes := func(what, id string, want int) {
			t.Helper()
			before := len(played[id])
			check(t, errorOf(r.Runs.Job(ctx, store.Ref{Tenant: "local", ID: id})))
			if got := len(played[id]) - before; got != want {
				t.Errorf("a job played %d lanes of %s", got, what)
			}
		}
		asItIs := func(*run.Plan) {}

		plain := start("plain", asItIs)
		wantLanes("a run of two parts", plain, 1)
		wantLanes("its second part", plain, 1)
		wantLanes("a finished run", plain, 0)
		wantLanes("a run that is for one node", start("reread", func(p *run.Plan) { p.OneNode = true }), 2)
		wantLanes("a run of a process that distrusts the folder", start("guarded", func(p *run.Plan) { p.Scope.Guarded = true }), 0)
		wantLanes("a run under other terms", start("terms", func(p *run.Plan) { p.Scope.Terms = "other" }), 0)

		commands := start("command", func(p *run.Plan) { p.By, p.Lanes = nil, 1 })
		wantLanes("a part that its command holds", commands, 0)
		r.Ahead.Store(int64(time.Minute))
		wantLanes("a part whose lease has run out", commands, 1)

		replaced, stopped, restored := start("twice", asItIs), start("stopped", asItIs), start("twice", asItIs)
		wantLanes("a run that was started again", replaced, 0)
		check(t, r.Runs.StopFor(ctx, person, stopped))
		wantLanes("a stopped run", stopped, 0)
		place.Exec(t, "UPDATE runs SET state = 'open' WHERE id = '"+stopped+"'")
		wantLanes("a run that was opened again by changing its row", stopped, 0)
		check(t, errorOf(r.Incidents.AfterRestore(ctx, person)))
		wantLanes("a run in a restored store", restored, 0)
	})
}
