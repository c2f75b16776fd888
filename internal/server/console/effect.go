package console

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

type effectPage struct {
	inbox.Item
	layout
	Table   *table
	Entered url.Values
	// Open is set if the viewer may approve it now.
	Open bool
	// Together are the writes that its action made, itself among them, if there are several.
	Together []companion
	// Asks is what it is asked about as, if not as a write: authority.OnlyReads or authority.AfterSave.
	Asks, Noun, Family string
	// Remembers is set if the viewer may have its shape remembered as harmless.
	Remembers bool
}

// A companion is one of several writes that are decided together.
type companion struct {
	inbox.Item
	layout
	IsThis, Ticked bool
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
		if data.layout = layOut(item, data.Entered, data.Open); data.Open {
			data.chooseQuestion(page.Can(identity.Administer))
			if data.Together, err = c.companionsOf(r.Context(), actor, item); err != nil {
				return err
			}
		}
	}
	page.Body = data
	render(w, statusFor(problem), "effect.html", page)
	return nil
}

func (p *effectPage) chooseQuestion(isAdmin bool) {
	e := p.Record
	if !e.Passable() {
		return
	}
	p.Noun, p.Family, p.Remembers = nounOf(e), familyOf(e.Write.Shapes...), isAdmin && p.Shapes != nil
	if e.LikelyReads() {
		p.Asks = authority.OnlyReads
	} else if e.Write.AfterSave && p.Remembers && p.Changes == nil {
		p.Asks = authority.AfterSave
	}
}

// companionsOf returns the held writes of an item's action, if there are several. Those that the agent has committed are ticked.
func (c *Console) companionsOf(ctx context.Context, actor identity.Actor, item inbox.Item) (all []companion, err error) {
	together, err := c.Core.Effects.Together(ctx, actor, item.Record)
	for i := 0; i < len(together) && len(together) > 1 && err == nil; i++ {
		var other inbox.Item
		if other, err = c.Core.Inbox.Show(ctx, actor, together[i].ID); err == nil {
			all = append(all, companion{other, layOut(other, nil, false), other.ID == item.ID, other.Record.Committed || other.Record.Write.ByHand != nil})
		}
	}
	return all, err
}

// approve approves a write with its edits and, in the order of the page, the others that are ticked beside it.
func (c *Console) approve(ctx context.Context, actor identity.Actor, item inbox.Item, form url.Values) error {
	edits := editsOf(item.Fields, form)
	if !form.Has("with") {
		_, err := c.Core.Inbox.Approve(ctx, actor, item.ID, form.Get("digest"), edits)
		return err
	}
	var choices []effect.Choice
	for _, ticked := range form["with"] {
		id, digest, _ := strings.Cut(ticked, " ")
		if choices = append(choices, effect.Choice{ID: id, Digest: digest}); id == item.ID {
			choices[len(choices)-1].Edits = edits
		}
	}
	_, err := c.Core.Decisions.Approve(ctx, actor, choices...)
	return err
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
		err = c.approve(ctx, actor, item, form)
	case "reject":
		_, err = box.Reject(ctx, actor, id, form.Get("reason"))
	case "read":
		_, err = c.Core.Decisions.Pass(ctx, actor, effect.ReadChoice{ID: id, Digest: form.Get("digest"), Remember: form.Get("remember"), Widen: form.Has("widen")})
	case "drop":
		err = c.Core.Decisions.DropAlways(ctx, actor, id, form.Get("digest"))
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
	next := "/effects/" + item.ID
	if r.PostForm.Has("from_session") {
		next = "/sessions/" + item.Session
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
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
