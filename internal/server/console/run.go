package console

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"interlock/api"
	"interlock/internal/agent/runner"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/core/run"
	"interlock/internal/fault"
)

// A runPage shows a table that is approved ahead, with the run that rests on it; or a whole run, with its tables.
type runPage struct {
	// Item is nil on a run's own page, and Run for a table that an agent asked for.
	Item   *inbox.Item
	Run    *run.Run
	Tables []*approval.Approval
	Table  *table

	Path, Operation string
	Scope           authority.Scope
	Author          *identity.Actor
	Status          status
	// Open is set if the viewer may approve it now, and Own if only their having started it forbids that.
	Open, Own bool
	// Waits is set while any table waits for approval, Rejected if one was rejected, and Working while a node has the run.
	Waits, Rejected, Working bool
	// Other is a table of the same run that still waits, on the page of one that does not.
	Other string
	position
}

func (c *Console) renderTable(w http.ResponseWriter, r *http.Request, actor identity.Actor, item inbox.Item, problem *fault.Error) error {
	ctx := r.Context()
	table, err := c.Core.Tables.Get(ctx, actor, item.ID)
	if err != nil {
		return err
	}
	p := &runPage{Item: &item, Tables: []*approval.Approval{table}, Path: Path + "/effects/" + item.ID, Operation: table.Operation, Scope: table.Scope, Author: table.Author}
	if decides := actor.Can(identity.Decide) && table.Approvable(); decides {
		p.Open, p.Own = !table.IsOwn(actor), table.IsOwn(actor)
	}
	place := effectPage{Item: item}
	if err := c.locate(ctx, actor, &place); err != nil {
		return err
	}
	p.position = place.position
	if p.Run, err = c.Core.Runs.OfTable(ctx, actor, item.ID); err != nil {
		return err
	}
	report, err := runner.ReadTable(ctx, c.Core, table, p.Run)
	if err != nil {
		return err
	}
	return c.renderRows(w, r, actor, p, report, problem)
}

func (c *Console) showRun(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderRun(w, r, actor, nil)
}

// readRun returns the run that a request names, and logs that the person reads its values.
func (c *Console) readRun(r *http.Request, actor identity.Actor) (*run.Run, *runner.Report, error) {
	found, err := c.Core.Runs.Get(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return nil, nil, err
	}
	if found.Erased() {
		return nil, nil, fault.New(fault.NotFound, "this run has been erased").Next("Its values are gone. What it sent stays spent.")
	}
	if err := c.Core.Effects.LogReading(r.Context(), actor, found.ID); err != nil {
		return nil, nil, err
	}
	report, err := runner.Read(r.Context(), c.Core, found)
	return found, report, err
}

func (c *Console) renderRun(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	found, report, err := c.readRun(r, actor)
	if err != nil {
		return err
	}
	p := &runPage{Run: found, Path: Path + "/runs/" + found.ID, Operation: found.Operations[0], Scope: found.Scope, Author: found.Author}
	if p.Tables, err = c.Core.Runs.Tables(r.Context(), found); err != nil {
		return err
	}
	return c.renderRows(w, r, actor, p, report, problem)
}

func (c *Console) renderRows(w http.ResponseWriter, r *http.Request, actor identity.Actor, p *runPage, report *runner.Report, problem *fault.Error) (err error) {
	if err := parseForm(r); err != nil {
		return err
	}
	if p.Table, err = tableOf(r.Context(), report, r.Form, p.Open); err != nil {
		return err
	}
	if err := c.judge(r.Context(), p); err != nil {
		return err
	}
	live := liveURL("")
	if p.Working {
		live += "&leased=1"
	}
	render(w, statusFor(problem), "run.html", frame{Title: p.Status.Label, Actor: actor, Problem: problem, Section: "inbox", Wide: true, Live: live, Body: p})
	return nil
}

// judge sums the page up. It is green only when every row that was to be sent is done.
func (c *Console) judge(ctx context.Context, p *runPage) error {
	for _, table := range p.Tables {
		p.Waits, p.Rejected = p.Waits || table.State == api.Requested, p.Rejected || table.Reason == api.Rejected
	}
	open := p.Run != nil && p.Run.Open()
	if open {
		tables, err := c.Core.Runs.Tables(ctx, p.Run)
		if err == nil {
			p.Working, err = c.Core.Runs.Working(ctx, p.Run)
		}
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(tables, (*approval.Approval).Approvable); at >= 0 && !p.Waits {
			p.Other = tables[at].ID
		}
	}
	t := p.Table
	failed, sent := t.Kinds[kindFailed], fmt.Sprintf("%s of %s sent", count(t.Sent, ""), count(t.All, ""))
	switch {
	case p.Waits:
		p.Status = status{"Waiting for approval", "wait"}
	case p.Rejected && t.Sent > 0:
		p.Status = status{"Rejected, with " + sent, "bad"}
	case p.Rejected:
		p.Status = status{"Rejected; nothing sent", "bad"}
	case p.Other != "":
		p.Status = status{"Waiting for another table", "wait"}
	case failed > 0 && p.Working:
		p.Status = status{"Sending; " + count(failed, "row") + " failed", "bad"}
	case failed > 0:
		p.Status = status{count(failed, "row") + " failed", "bad"}
	case t.Kinds[kindDone] == t.All:
		p.Status = status{"All done", "good"}
	case t.Kinds[kindDone]+t.Kinds[kindLeftOut] == t.All:
		p.Status = status{"Done; " + count(t.Kinds[kindLeftOut], "row") + " left out", "good"}
	case p.Working || t.Kinds[kindSending] > 0:
		p.Status = status{"Sending", "wait"}
	case open:
		p.Status = status{"Waiting to be sent", "wait"}
	case p.Run != nil:
		p.Status = status{"Stopped, with " + sent, "bad"}
	default:
		p.Status = statusOf(*p.Item)
	}
	return nil
}

// CanRunAgain reports whether the run has rows that were never sent, and that nothing is about to send.
func (p *runPage) CanRunAgain() bool {
	return p.Run != nil && !p.Run.Erased() && !p.Waits && p.Other == "" && !p.Working && p.Run.Next == "" && p.Table.Sent < p.Table.All && p.Table.Kinds[kindDone] < p.Table.All
}

// UploadPath is where another file is run.
func (p *runPage) UploadPath() string {
	return Path + "/operations/" + url.PathEscape(p.Scope.Target) + "/" + url.PathEscape(p.Run.Operations[0]) + "/run"
}
