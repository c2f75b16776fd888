package console

import (
	"encoding/json"
	"net/http"
	"net/url"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

type effectPageData struct {
	*effect.Effect
	View          effect.View
	Shown, Folded []row
	Table         *table
	Gone          []change.Field
	Compared      bool
	Entered       url.Values
	Decides       bool // the viewer is an approver
	Approvable    bool
}

func (c *Console) showEffect(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderEffect(w, r, actor, nil)
}

// renderEffect keeps what the approver entered if their decision met a problem.
func (c *Console) renderEffect(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	e, err := c.Engine.Show(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	data := effectPageData{Effect: e, View: c.Engine.View(e), Table: tableOf(e.Rows), Decides: actor.Require(identity.Approver) == nil}
	data.Approvable = data.Decides && e.Approvable()
	if data.Approvable && r.PostForm.Get("digest") == data.View.Digest || e.Unresolved() {
		data.Entered = r.PostForm
	}
	rows := rowsOf(data.View.Fields, data.Entered, data.Approvable)
	if data.View.Edited {
		rows = markChanges(rows, e.Write.Fields, e.Decision.Edits)
	}
	if len(rows) > manyFields && e.Unsent() && !e.Write.Fixed {
		earlier, err := c.Engine.Earlier(r.Context(), actor, e)
		if err != nil {
			return err
		}
		if data.Compared = earlier != nil; data.Compared {
			data.Gone = markAgainst(rows, earlier)
		}
	}
	for _, row := range rows {
		if (row.Hidden && row.Earlier == nil && !row.New || row.Same) && row.OnScreen == nil && !row.Changed && !row.Removed && row.Unseen == "" && row.Entered == asEntered(row.Value) {
			data.Folded = append(data.Folded, row)
		} else {
			data.Shown = append(data.Shown, row)
		}
	}
	render(w, statusFor(problem), "effect.html", frame{Title: statusOf(e).Label, Actor: actor, Problem: problem, Section: "inbox", Live: liveURL(url.Values{"effect": {e.ID}}, e), Body: data})
	return nil
}

func (c *Console) decide(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id := r.Context(), r.PathValue("id")
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Nothing was sent. Go back and try again.")
	}
	e, err := c.Engine.GetWhole(ctx, actor, id)
	if err != nil {
		return err
	}
	switch form := r.PostForm; r.PathValue("decision") {
	case "approve":
		_, err = c.Engine.Approve(ctx, actor, id, form.Get("digest"), editsOf(c.Engine.View(e).Fields, form))
	case "reject":
		_, err = c.Engine.Reject(ctx, actor, id, form.Get("reason"))
	case "drop", "pass":
		v := c.Engine.View(e)
		if _, err = c.Engine.Authority.Quieten(ctx, actor, v.Target, v.Summary, v.Fields, r.PathValue("decision") == "pass"); err == nil {
			_, err = c.Engine.Deny(ctx, e, fault.New("made_a_rule", "An admin has made a rule of such requests. Do the action again."))
		}
	case "allow":
		_, err = c.Engine.Allow(ctx, actor, id)
	case "applied", "not-applied":
		_, err = c.Engine.Reconcile(ctx, actor, id, r.PathValue("decision") == "applied", form.Get("note"))
	default:
		return fault.New(fault.NotFound, "there is no such decision")
	}
	if err != nil {
		return c.renderEffect(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+"/effects/"+e.ID, http.StatusSeeOther)
	return nil
}

func (c *Console) receipt(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	receipt, err := c.Engine.Receipt(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(receipt)
}
