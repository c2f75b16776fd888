package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"interlock/internal/agent/runner"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/node"
)

func runOperation(ctx context.Context, o *options, target, operation string, f runFlags) error {
	if err := runner.CheckParallel(f.parallel); err != nil {
		return err
	}
	p, err := o.loadPolicy()
	if err != nil {
		return err
	}
	n, err := o.startNode(ctx, p, true)
	if err != nil {
		return err
	}
	defer n.Stop()
	op, err := runner.Find(ctx, n.Core, o.tenant, target, operation)
	if err != nil {
		return err
	}
	cases, problems, err := f.read(op)
	if err != nil {
		return err
	}
	plan, more, err := op.Check(ctx, "Run "+operation+" for "+cmp.Or(f.id, filepath.Base(f.path())), cases)
	if problems = append(problems, more...); err != nil || len(problems) > 0 {
		return cmp.Or(err, reportProblems(o, f.path(), problems))
	}
	if f.dryRun {
		return printCases(o, cases)
	}
	var results *os.File
	if f.results != "" {
		if results, err = createResults(f.results, f.path(), o.policy); err != nil {
			return err
		}
	}
	started := time.Now()
	var outcomes []runner.Outcome
	var stopped error
	if !f.rehearse {
		outcomes, stopped = playRun(ctx, n, plan, f.parallel, len(cases))
	} else if outcomes, stopped = plan.Rehearse(ctx, n.Host, progress(plan.Left(), "rows")); ctx.Err() != nil {
		stopped = fault.New(fault.Unavailable, "the rehearsal was interrupted").Next("Nothing was sent.")
	}
	if results != nil {
		if err := writeResults(results, outcomes); err != nil && stopped != nil {
			warn("%s", fault.Words(err))
		} else if err != nil {
			stopped = err
		}
	}
	return reportRun(o, outcomes, time.Since(started), stopped)
}

// playRun returns what became of each row, and why the run stopped early.
func playRun(ctx context.Context, n *node.Node, plan *runner.Plan, parallel, total int) ([]runner.Outcome, error) {
	r, asked, err := plan.Start(ctx, runner.Options{Parallel: parallel})
	if err != nil {
		return plan.Outcomes(ctx), err
	}
	for _, table := range asked {
		view := n.Core.Tables.View(table)
		if view.Warning != "" {
			warn("%s", view.Warning)
		}
		warn("%d row(s) of %s need a person's approval, once, at %s\nSign in with `interlock console`. Waiting; the request stands if you stop.", len(view.Rows), view.Operation, view.ApprovalURL)
	}
	if total > 1 {
		warn("this run's page is %s/runs/%s", n.ConsoleURL, r.ID)
	}
	stopProgress := showProgress(ctx, n, r, total-plan.Left(), total)
	stopped := n.Core.Runs.Follow(ctx, r, runner.Player(n.Core, n.Host))
	if stopProgress(); ctx.Err() == nil {
		stopped = cmp.Or(stopped, runner.Settle(ctx, n.Core, r))
	}
	ctx = context.WithoutCancel(ctx)
	report, err := runner.Read(ctx, n.Core, r)
	if err != nil {
		return nil, cmp.Or(stopped, err)
	}
	outcomes, err := report.Outcomes(ctx)
	return outcomes, cmp.Or(stopped, err)
}

// showProgress counts in the store, since other nodes may send some of the rows.
func showProgress(ctx context.Context, n *node.Node, r *run.Run, before, total int) (stop func()) {
	showing, cancel := context.WithCancel(ctx)
	show := progress(total, "rows")
	var counting sync.WaitGroup
	counting.Go(func() {
		for more := true; more; {
			more = pulse.Sleep(showing, time.Second/2)
			if tried, _ := n.Core.Runs.Tried(ctx, r); tried > 0 { // the run itself reports a failing store
				show(min(total, before+tried/len(r.Operations)))
			}
		}
	})
	return func() {
		cancel()
		counting.Wait()
	}
}
