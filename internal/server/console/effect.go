package console

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

type effectPage struct {
	inbox.Item
	Shown, Folded []row
	Table         *table
	Gone          []change.Field
	Compared      bool
	Entered       url.Values
	// Open is set if the viewer may approve it now.
	Open bool
}

func (c *Console) showEffect(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderEffect(w, r, actor, nil)
}

// renderEffect keeps what the approver entered if their decision met a problem.
func (c *Console) renderEffect(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) error {
	item, err := c.Core.Inbox.Show(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	page := frame{Title: statusOf(item).Label, Actor: actor, Problem: problem, Section: "inbox", Live: liveURL(url.Values{"effect": {item.ID}}, item)}
	data := effectPage{Item: item, Table: tableOf(item.Rows), Open: page.Can(identity.Decide) && item.Approvable}
	if e := item.Record; e != nil {
		if data.Open && r.PostForm.Get("digest") == item.Digest || e.Unresolved() {
			data.Entered = r.PostForm
		}
		if err := c.layOutFields(r.Context(), actor, &data); err != nil {
			return err
		}
	}
	page.Body = data
	render(w, statusFor(problem), "effect.html", page)
	return nil
}

// layOutFields sorts a write's fields into those that are shown and those that are folded away.
func (c *Console) layOutFields(ctx context.Context, actor identity.Actor, data *effectPage) error {
	e, rows := data.Record, rowsOf(data.Fields, data.Entered, data.Open)
	if data.Edited {
		rows = markChanges(rows, e.Write.Fields, e.Decision.Edits)
	}
	if len(rows) > manyFields && e.Unsent() && e.Write.Kind.Editable() {
		earlier, err := c.Core.Effects.Earlier(ctx, actor, e)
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
	return nil
}

func (c *Console) decide(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id, box := r.Context(), r.PathValue("id"), c.Core.Inbox
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidInput, "the form could not be read: %v", err).Next("Nothing was sent. Go back and try again.")
	}
	item, err := box.GetWhole(ctx, actor, id)
	if err != nil {
		return err
	}
	switch form, decision := r.PostForm, r.PathValue("decision"); decision {
	case "approve":
		_, err = box.Approve(ctx, actor, id, form.Get("digest"), editsOf(item.Fields, form))
	case "reject":
		_, err = box.Reject(ctx, actor, id, form.Get("reason"))
	case "drop", "pass":
		err = c.Core.Decisions.ReplaceWithRule(ctx, actor, id, decision == "pass")
	case "allow":
		_, err = box.Allow(ctx, actor, id)
	case "applied", "not-applied":
		_, err = box.Reconcile(ctx, actor, id, decision == "applied", form.Get("note"))
	case "erase":
		err = c.erase(r, actor, item.Session)
	default:
		return fault.New(fault.NotFound, "there is no such decision")
	}
	if err != nil {
		return c.renderEffect(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+"/effects/"+item.ID, http.StatusSeeOther)
	return nil
}

func (c *Console) receipt(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	receipt, err := c.Core.Effects.Receipt(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(receipt)
}
