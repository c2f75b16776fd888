package console

import (
	"net/http"
	"net/url"
	"strconv"

	"interlock/internal/agent/teach"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// A targetOperations is one target's part of the list of operations.
type targetOperations struct {
	Target     string
	Operations []teach.Saved
	HasSaved   bool
}

func (c *Console) listOperations(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	all, err := c.Teacher.List(r.Context(), actor)
	if err != nil {
		return err
	}
	var targets []*targetOperations
	for _, op := range all {
		if len(targets) == 0 || targets[len(targets)-1].Target != op.Target {
			targets = append(targets, &targetOperations{Target: op.Target})
		}
		t := targets[len(targets)-1]
		t.Operations, t.HasSaved = append(t.Operations, op), t.HasSaved || !op.Declared
	}
	render(w, http.StatusOK, "operations.html", frame{Title: "Operations", Actor: actor, Section: "operations", Body: targets})
	return nil
}

type operationPage struct {
	teach.Saved
	Current, Candidate, Earlier *teach.SavedVersion
	// Differences are the candidate's from the current version.
	Differences []diffLine
}

func operationURL(target, name string) string {
	return Path + "/operations/" + url.PathEscape(target) + "/" + url.PathEscape(name)
}

func (c *Console) showOperation(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderOperation(w, r, actor, nil)
}

func (c *Console) renderOperation(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	op, err := c.Teacher.Get(r.Context(), actor, r.PathValue("target"), r.PathValue("name"))
	if err != nil {
		return err
	}
	page := operationPage{Saved: op, Current: op.Latest(authority.Offered), Candidate: op.Latest(authority.Proposed), Earlier: op.Latest(authority.Replaced)}
	if page.Candidate != nil {
		if page.Differences = diffOf(teach.Lines(page.Words), teach.Lines(page.Candidate.Words)); page.Differences == nil {
			page.Differences = diffOf(page.Current.Text, page.Candidate.Text) // only where a control is found differs
		}
	}
	render(w, statusFor(problem), "operation.html", frame{Title: op.Name, Actor: actor, Problem: problem, Section: "operations", Body: page})
	return nil
}

func (c *Console) changeOperation(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	target, name, change := r.PathValue("target"), r.PathValue("name"), r.PostFormValue("change")
	version, _ := strconv.Atoi(r.PostFormValue("version")) // a wrong one is refused
	if err := c.Teacher.Change(r.Context(), actor, target, name, change, version); err != nil {
		return c.renderOperation(w, r, actor, fault.From(err))
	}
	next := operationURL(target, name)
	if change == teach.Remove {
		next = Path + "/operations"
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return nil
}

func (c *Console) exportOperations(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	text, err := c.Teacher.Export(r.Context(), actor, r.PathValue("target"))
	if err != nil {
		return err
	}
	attach(w, "application/yaml", "operations.yaml")
	_, _ = w.Write([]byte(text))
	return nil
}
