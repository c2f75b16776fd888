package console

import (
	"cmp"
	"context"
	"net/http"

	"interlock/api"
	"interlock/internal/agent/runner"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// results gives the file that `interlock run --results` writes.
func (c *Console) results(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	found, report, err := c.readRun(r, actor)
	if err != nil {
		return err
	}
	outcomes, err := report.Outcomes(r.Context())
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="results-`+found.ID+`.csv"`)
	_ = runner.WriteResults(w, outcomes) // only a closed connection fails it
	return nil
}

func (c *Console) runCommand(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id := r.Context(), r.PathValue("id")
	if err := parseForm(r); err != nil {
		return err
	}
	_, err := c.Core.Runs.Get(ctx, actor, id)
	if err != nil {
		return err
	}
	next := "/runs/" + id
	switch r.PathValue("command") {
	case "stop":
		err = c.Core.Runs.StopFor(ctx, actor, id)
	case "again":
		next, err = c.runAgain(r, actor)
	case "erase":
		next, err = "/", c.erase(r, actor, id)
	default:
		return fault.New(fault.NotFound, "there is no such command")
	}
	if err != nil {
		return c.renderRun(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
	return nil
}

// runAgain starts a run of the same rows, as the same command would. It first lifts the rejection of the run's own tables.
func (c *Console) runAgain(r *http.Request, actor identity.Actor) (next string, err error) {
	ctx := r.Context()
	earlier, report, err := c.readRun(r, actor)
	if err != nil {
		return "", err
	}
	op, err := c.operationFor(ctx, actor, earlier.Target, earlier.Operations[0])
	if err != nil {
		return "", err
	}
	if err := c.Core.Authority.Check(ctx, actor, authority.Deciding(earlier.ID)); err != nil {
		return "", err
	}
	tables, err := c.Core.Runs.Tables(ctx, earlier)
	for i := 0; i < len(tables) && err == nil; i++ {
		if tables[i].Reason == api.Rejected && r.PostForm.Has("allow") {
			_, err = c.Core.Tables.Allow(ctx, actor, tables[i].ID)
		}
	}
	if err != nil {
		return "", err
	}
	plan, problems, err := op.Check(ctx, earlier.Scope.Task, report.Input())
	if err != nil {
		return "", err
	}
	if problems != nil {
		return "", fault.New(fault.Conflict, "line %d can no longer be sent as it is: %s", problems[0].Line, problems[0].Message).Next("Nothing was sent. Run a corrected file.")
	}
	return startRun(ctx, plan, runner.Options{Parallel: earlier.Lanes, By: &actor, Author: earlier.Author, Replaces: earlier.ID})
}

// operationFor returns an operation that the person may start a run of.
func (c *Console) operationFor(ctx context.Context, person identity.Actor, target, name string) (*runner.Operation, error) {
	// First, so that the answer tells nothing of what is out of reach.
	if err := c.Core.Runs.CheckStarter(ctx, person, target, []string{name}, false); err != nil {
		return nil, err
	}
	op, err := runner.Find(ctx, c.Core, person.Tenant, target, name)
	if err != nil && !fault.Is(err, fault.Unavailable) {
		return nil, fault.New(fault.NotFound, "this Interlock has no operation %q on %q", fault.Clip(name, 80), fault.Clip(target, 80)).Next("Use the console of one that has it in its policy.")
	} else if err != nil {
		return nil, err
	}
	return op, cmp.Or(op.CheckSteps(), c.Core.Runs.CheckStarter(ctx, person, target, op.Names(), op.Unattended()))
}

// startRun returns the page to go to: the table that waits, or else the run's own.
func startRun(ctx context.Context, plan *runner.Plan, o runner.Options) (next string, err error) {
	started, asked, err := plan.Start(ctx, o)
	switch {
	case err != nil:
		return "", err
	case len(asked) == 1:
		return "/effects/" + asked[0].ID, nil
	}
	return "/runs/" + started.ID, nil
}
