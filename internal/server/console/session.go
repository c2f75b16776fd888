package console

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
	"interlock/internal/session"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

// A sessionRow is a session, and what it was opened for.
type sessionRow struct {
	api.Session
	Scope authority.Scope
}

type sessionPage struct {
	sessionRow
	Held     []inbox.Item
	Writes   sessionWrites
	Files    []api.Evidence
	Incident *authority.Incident
	// Controller is whoever has the controls. HadControls is set for someone who has just lost them.
	Controller             *identity.Actor
	InControl, HadControls bool
	CanKeep, CanRecord     bool
	CanSaveLogin           bool
	Recorded               session.Recorded
	HasScreen, Alerts      bool
}

// Heading is the start of the session's task.
func (p sessionPage) Heading() string { return headingOf(p.Scope.Task) }

func headingOf(task string) string {
	const longest = 90
	heading := []rune(strings.Join(strings.Fields(task), " "))
	if len(heading) <= longest {
		return string(heading)
	}
	start := string(heading[:longest])
	if space := strings.LastIndex(start, " "); space > len(start)/2 {
		start = start[:space]
	}
	return start + "…"
}

func (c *Console) heldIn(ctx context.Context, actor identity.Actor, session string) ([]inbox.Item, error) {
	held, _, err := c.Core.Inbox.Page(ctx, actor, store.InboxFilter{Session: session, States: []string{api.Staged}})
	return held, err
}

func (c *Console) showSession(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderSession(w, r, actor, nil)
}

func (c *Console) renderSession(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) (err error) {
	ctx, id := r.Context(), r.PathValue("id")
	var p sessionPage
	if p.Session, err = c.Core.Oversight.Get(ctx, actor, id); err != nil {
		return err
	}
	var errs [5]error
	p.Scope, errs[0] = c.Core.Oversight.Scope(ctx, actor, id)
	p.Held, errs[1] = c.heldIn(ctx, actor, id)
	p.Incident, errs[2] = c.incidentOf(ctx, actor, id)
	p.Writes, errs[3] = c.writesOf(ctx, actor, id)
	if actor.Can(identity.Audit) {
		p.Files, errs[4] = c.Core.Oversight.Downloads(ctx, actor, id)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if p.Paused != nil {
		p.Controller = c.Fleet.Controller(ctx, actor, id)
	}
	p.InControl = p.Controller != nil && p.Controller.ID == actor.ID
	p.HadControls = !p.InControl && r.URL.Query().Has("had_controls")
	p.Alerts = c.Core.Alerts.Enabled()
	p.HasScreen = p.Ended == nil || c.Core.Oversight.LatestScreenshot(ctx, actor.Tenant, id) != ""
	if t := c.Core.Authority.InForce(actor.Tenant, p.Target); t != nil {
		p.CanKeep = t.TakeOver.SignIn && t.Login == nil && p.Scope.LoginSecrets == nil
		p.CanRecord, p.CanSaveLogin = t.RemembersReads(), t.CheckSavingLogin() == nil && actor.Can(identity.Administer)
	}
	if p.InControl || p.CanSaveLogin && p.Ended == nil {
		p.Recorded = c.Fleet.Recorded(ctx, actor, id)
	}
	render(w, statusFor(problem), "session.html", frame{Title: "Session", Actor: actor, Section: "sessions", Wide: true, Problem: problem, Live: liveURL(id), Body: p})
	return nil
}

func statusFor(problem *fault.Error) int {
	if problem == nil {
		return http.StatusOK
	}
	return fault.Status(problem)
}

func (c *Console) command(w http.ResponseWriter, r *http.Request, actor identity.Actor) (err error) {
	ctx, id, note := r.Context(), r.PathValue("id"), r.PostFormValue("note")
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(r.PostFormValue(name), 10, 64) // 0 is the default of each
		return n
	}
	switch r.PathValue("command") {
	case "pause":
		_, err = c.Core.Oversight.Pause(ctx, actor, id, note)
	case "resume":
		err = c.resume(r, actor, id, note)
	case "stop":
		_, err = c.Core.Oversight.Stop(ctx, actor, id, note)
	case "take-over":
		err = c.Fleet.TakeOver(ctx, actor, id, r.PostFormValue("from"))
	case "input":
		err = c.Fleet.Give(ctx, actor, id, inputOf(r.PostForm))
	case "record":
		err = c.Fleet.Give(ctx, actor, id, api.Action{Kind: surface.StartRecording})
	case "stop-recording":
		err = c.Fleet.Give(ctx, actor, id, api.Action{Kind: surface.StopRecording})
	case "hand-back":
		if r.PostForm.Has("share") {
			err = c.Fleet.Give(ctx, actor, id, api.Action{Kind: surface.ShareTyping})
		}
		if err == nil {
			err = c.Fleet.HandBack(ctx, actor, id, note, time.Duration(min(number("hours"), 10_000))*time.Hour)
		}
		if scope, _ := c.Core.Oversight.Scope(ctx, actor, id); scope.Round && err == nil {
			http.Redirect(w, r, Path+"/reads?round="+id, http.StatusSeeOther)
			return nil
		}
	case "incident":
		err = c.declareIncident(r, actor, id, note)
	case "close-incident":
		_, err = c.Core.Authority.Incidents().Close(ctx, actor, id, r.PostFormValue("case"))
	case "erase":
		err = c.erase(r, actor, id)
	case "rewind":
		var fresh string
		if fresh, err = c.Fleet.Rewind(ctx, actor, id, number("seq")); err == nil {
			id = fresh
		}
	default:
		return fault.New(fault.NotFound, "there is no such command")
	}
	if err != nil {
		return c.renderSession(w, r, actor, fault.From(err))
	}
	http.Redirect(w, r, Path+"/sessions/"+id, http.StatusSeeOther)
	return nil
}

// resume does not end another's take-over, unless the page that asks knew of it.
func (c *Console) resume(r *http.Request, actor identity.Actor, id, note string) error {
	if other := c.Fleet.Controller(r.Context(), actor, id); other != nil && other.ID != actor.ID && other.ID != r.PostFormValue("from") {
		return fault.New(fault.Conflict, "%s has the controls, so the session was not resumed", other.Name).Next("Wait until they hand back, or end their take-over below.")
	}
	_, err := c.Core.Oversight.Resume(r.Context(), actor, id, note)
	return err
}

func (c *Console) declareIncident(r *http.Request, actor identity.Actor, id, note string) error {
	if !r.PostForm.Has("sure") {
		return fault.New(fault.InvalidInput, "no incident was declared").Next("Tick the box to confirm.")
	}
	_, err := c.Core.Incidents.Declare(r.Context(), actor, id, note)
	return err
}

func (c *Console) erase(r *http.Request, actor identity.Actor, id string) error {
	if !r.PostForm.Has("sure") {
		return fault.New(fault.InvalidInput, "nothing was erased").Next("Tick the box to confirm.")
	}
	return c.Core.Retention.Erase(r.Context(), actor, id)
}

// incidentOf returns a session's incident, or nil.
func (c *Console) incidentOf(ctx context.Context, actor identity.Actor, id string) (*authority.Incident, error) {
	all, err := c.Core.Authority.Incidents().List(ctx, actor)
	if i := slices.IndexFunc(all, func(incident authority.Incident) bool { return incident.Session == id }); i >= 0 {
		return &all[i], err
	}
	return nil, err
}
