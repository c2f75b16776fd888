package session

import (
	"context"
	"slices"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/surface"
)

// A Result is what every tool returns.
type Result struct {
	Session     string          `json:"session,omitempty"`
	Surface     string          `json:"surface,omitempty" doc:"Only from open_session" enum:"browser,workspace,terminal,desktop"`
	Observation int             `json:"observation,omitempty"`
	Ran         int             `json:"ran,omitempty" doc:"How many of a batch's actions were done"`
	URL         string          `json:"url,omitempty"`
	View        string          `json:"view,omitempty"`
	Cursor      string          `json:"cursor,omitempty"`
	Screenshot  *Screenshot     `json:"screenshot,omitempty"`
	Downloads   []evidence.Item `json:"downloads,omitempty"`
	Operations  []Offer         `json:"operations,omitempty" doc:"What the target declares; only from open_session"`
	Limits      *Limits         `json:"limits,omitempty" doc:"Only from open_session"`
	Effect      *effect.View    `json:"effect,omitempty"`
	Effects     []effect.View   `json:"effects,omitempty" doc:"All held writes, when there are several"`
	Paused      *effect.Pause   `json:"paused,omitempty" doc:"Set while the session waits for a person to resume it"`
	Ended       *effect.Ending  `json:"ended,omitempty" doc:"Set once the session has ended"`
	Notices     []fault.Notice  `json:"notices,omitempty"`
	Error       *fault.Error    `json:"error,omitempty"`

	viewFrom *viewCursor // set if the same call can be repeated for the rest of the view
	paged    bool        // Effect is a page of fields, which fits already
}

// The notices whose text is all Interlock's own.
const (
	// NoticeNeedsOwner says that no one can decide yet.
	NoticeNeedsOwner = "needs_owner"
	// NoticeShortened says how to read what a result left out.
	NoticeShortened = "shortened"
)

// IsOwnNotice reports whether a notice is one of those.
func IsOwnNotice(n fault.Notice) bool { return n.Code == NoticeNeedsOwner || n.Code == NoticeShortened }

// A Screenshot is an image of the viewport.
type Screenshot struct {
	Type string `json:"type"`
	Data []byte `json:"data"`
}

// An Offer tells the agent of a declared operation.
type Offer struct {
	Name        string                    `json:"name"`
	Description string                    `json:"description,omitempty"`
	Params      map[string]map[string]any `json:"params"`
	Playable    bool                      `json:"playable" doc:"It has steps, so the play action can fill in its form"`
	Then        string                    `json:"then,omitempty" doc:"The operation that follows it"`
}

// Limits are how much a session may do before it ends.
type Limits struct {
	Level   int `json:"level"`
	Actions int `json:"actions"`
	Seconds int `json:"seconds"`
}

func (r *Result) hasHeldWrite() bool { return r.Effect != nil && r.Effect.State == effect.Staged }

// forAgent leaves out what policy keeps from the agent, and what only people need. Fit bounds the rest.
func forAgent(en *effect.Engine, e *effect.Effect) effect.View {
	v := en.View(e)
	v.Fields = slices.Clone(v.Fields)
	for i := range v.Fields {
		v.Fields[i].Value = v.Fields[i].ForAgent()
		v.Fields[i].OnScreen, v.Fields[i].Initial = nil, ""
		if v.Fields[i].Options = nil; v.Fields[i].Private {
			v.Fields[i].Option = ""
		}
	}
	return v
}

// report puts effects in a result. The likeliest is the one with most fields that the page showed.
func (s *session) report(r *Result, effects ...*effect.Effect) {
	if len(effects) == 0 {
		return
	}
	views := make([]effect.View, len(effects))
	for i, e := range effects {
		views[i] = forAgent(s.host.engine, e)
	}
	labelled := func(v effect.View) int {
		return len(slices.DeleteFunc(slices.Clone(v.Fields), func(f change.Field) bool { return f.Label == "" }))
	}
	r.Effect, r.Effects = new(slices.MaxFunc(views, func(a, b effect.View) int { return labelled(a) - labelled(b) })), nil
	if len(views) > 1 {
		r.Effects = views
	}
}

// observe puts a fresh, numbered view in r. With brief, that may be only what has changed.
func (s *session) observe(ctx context.Context, q surface.Query, brief bool, r *Result) error {
	if !s.trail.current {
		defer s.promisePicture(ctx)()
	}
	recent := time.Since(s.trail.takenAt) < time.Second
	view, err := s.surface.Observe(ctx, q)
	if err != nil {
		return err
	}
	s.tellRefusals(s.gate.Refusals())
	for i, line := range view.Lines {
		view.Lines[i].Text = s.redactLink(line.Text)
	}
	text, whole := view.Text(), q.Whole()
	if whole && view.Scene != s.lastView.Scene && s.target.Surface == policy.Browser {
		s.tellUnsent("the page was left")
	}
	if err := s.heed(ctx, view, whole); err != nil {
		return err
	}
	if !recent && whole && text != s.lastView.Text() { // the page has changed by itself
		s.picture(ctx)
	}
	if brief {
		text = view.Since(s.lastView)
	}
	// The gate has scrubbed already, but a page may decode what the gate could not recognise.
	scrubber := s.broker.Scrubber()
	url, _ := s.surface.Location()
	url, text = fault.Clip(s.broker.RedactURL(url), 2000), scrubber.String(text)
	if err := s.record(ctx, "observation", audit.Fields{"number": s.observation + 1, "url": url, "view": withoutCards(text), "screenshot": s.trail.latest, "state": stateOf(view, whole)}); err != nil {
		return err
	}
	if s.observation, s.pointable = s.observation+1, view.Image != nil; whole {
		s.lastView = view
	}
	r.Observation, r.URL, r.View, r.Cursor = s.observation, url, text, view.Cursor
	if view.Image != nil {
		r.Screenshot = &Screenshot{Type: view.Image.Type, Data: view.Image.Data}
	}
	return nil
}
