package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"interlock/internal/agent/teach"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
)

type effectPage struct {
	inbox.Item
	layout
	Entered url.Values
	// Open is set if the viewer may approve it now.
	Open bool
	// Detached is set for a queued write whose session has ended.
	Detached bool
	// Teachable is set if it may be saved as an operation.
	Teachable bool
	// Together are the writes that its action made, itself among them, if there are several.
	Together []companion
	// Asks is what it is asked about as, if not as a write: authority.OnlyReads or authority.AfterSave.
	Asks, Noun, Family string
	// Remembers is set if the viewer may have its shape remembered as harmless.
	Remembers bool
	position
	// OnRecord are some of the other writes that wait on its record, and OthersOnRecord counts them all.
	OnRecord       []inbox.Item
	OthersOnRecord int
	// TooEarly is the time from which it may be settled as not applied, if that has not come.
	TooEarly int64
}

// A position is where an item stands among those that wait. Number is 0 if it waits no longer.
type position struct {
	Number, Waiting int
	Previous, Next  string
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
	if item.Record == nil && !item.Erased {
		return c.renderTable(w, r, actor, item, problem)
	}
	page := frame{Title: statusOf(item).Label, Actor: actor, Problem: problem, Section: "inbox", Live: liveURL(item.Session)}
	data := effectPage{Item: item, Open: page.Can(identity.Decide) && item.Approvable}
	if e := item.Record; e != nil {
		if data.Open && r.PostForm.Get("digest") == item.Digest || e.Unresolved() {
			data.Entered = r.PostForm
		} else if data.Open && e.WasQueued() {
			data.Entered = formOf(e.Replay.Edits)
		}
		if data.Teachable = teach.CanTeach(e); e.WasQueued() {
			session, _ := c.Core.Registry.Row(r.Context(), actor.Tenant, item.Session) // it only chooses a label
			data.Detached = session.EndReason != ""
		}
		if data.layout = layOut(item, data.Entered, data.Open); data.Open {
			data.chooseQuestion(page.Can(identity.Administer))
			if data.Together, err = c.companionsOf(r.Context(), actor, item); err != nil {
				return err
			}
		}
	}
	if e := item.Record; e != nil && e.Unresolved() && time.Now().Before(e.NotAppliedFrom()) {
		data.TooEarly = e.NotAppliedFrom().Add(time.Second).UnixMilli()
	}
	if err := c.locate(r.Context(), actor, &data); err != nil {
		return err
	}
	page.Body = data
	render(w, statusFor(problem), "effect.html", page)
	return nil
}

// locate finds a page's neighbours among the writes that wait, and the others on its record.
func (c *Console) locate(ctx context.Context, actor identity.Actor, p *effectPage) error {
	places, err := c.Core.Inbox.Places(ctx, actor)
	if err != nil || len(places) == 0 {
		return err
	}
	at := slices.IndexFunc(places, func(place inbox.Place) bool { return place.ID == p.ID })
	if p.Number, p.Waiting = at+1, len(places); at < 0 {
		p.Next = places[max(0, slices.IndexFunc(places, func(place inbox.Place) bool { return place.CreatedAt >= p.Created }))].ID
		return nil
	}
	if at > 0 {
		p.Previous = places[at-1].ID
	}
	if at+1 < len(places) {
		p.Next = places[at+1].ID
	}
	for _, place := range places {
		if !place.SharesRecord || place.Group != places[at].Group || place.ID == p.ID {
			continue
		}
		if p.OthersOnRecord++; len(p.OnRecord) < previewLength {
			other, err := c.Core.Inbox.Get(ctx, actor, place.ID)
			if err != nil {
				return err
			}
			p.OnRecord = append(p.OnRecord, other)
		}
	}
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
	if item.Record == nil {
		_, err := c.Core.Tables.Approve(ctx, actor, item.ID, form.Get("digest"), idsLeftOut(item.Rows, form)...)
		return err
	}
	edits := editsOf(item.Fields, form)
	if !form.Has("with") {
		_, err := c.Core.Inbox.Approve(ctx, actor, item.ID, form.Get("digest"), edits)
		return err
	}
	choices := choicesOf(form["with"])
	for i := range choices {
		if choices[i].ID == item.ID {
			choices[i].Edits = edits
		}
	}
	_, err := c.Core.Decisions.Approve(ctx, actor, choices...)
	return err
}

func (c *Console) decide(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id, box := r.Context(), r.PathValue("id"), c.Core.Inbox
	if err := parseForm(r); err != nil {
		return err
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
	case "send-back":
		_, err = box.SendBack(ctx, actor, id, form.Get("reason"))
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
