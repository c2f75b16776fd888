package session

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// follow makes a prepared effect, or none, the one that the session is held to.
func (s *session) follow(e *effect.Effect) {
	s.course = e
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dialogs.operation = confirmation{}
	if e != nil {
		expected := strings.TrimSpace(e.Params.Fill(s.target.Operations[e.Operation].Confirm))
		s.dialogs.operation = confirmation{expected: expected, playing: s.playing != ""}
	}
}

// A confirmation is what a prepared operation says that its page asks, and what the page did ask.
type confirmation struct {
	expected string
	playing  bool // its steps are running, so any other question is drift
	asked    *string
}

func (c confirmation) drift() error {
	d := fault.Difference{Kind: fault.OfConfirmation}
	if c.expected != "" {
		d.Expected = fault.Quoted(c.expected)
	}
	if c.asked != nil {
		d.Seen = fault.Quoted(*c.asked)
	}
	if c.asked == nil && c.expected == "" || c.asked != nil && c.expected != "" && *c.asked == c.expected {
		return nil
	}
	return fault.Drifted("the page did not ask what the operation declares", d)
}

func (s *session) confirmation() confirmation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialogs.operation
}

// checkConfirmed is for a write that has been caught.
func (s *session) checkConfirmed(e *effect.Effect) error {
	c := s.confirmation()
	c.expected = strings.TrimSpace(e.Params.Fill(s.target.Operations[e.Operation].Confirm))
	return c.drift()
}

// see notes the screen that an action starts from, since a held write may keep it from being read later.
func (s *session) see(ctx context.Context, a surface.Action, plan surface.Plan) error {
	if a.Kind == "wait" || a.Kind == "dialog" { // they carry on the action before
		return nil
	}
	s.sight = policy.Sight{Path: s.path()}
	for _, control := range plan.Controls {
		if control.Line != "" {
			s.sight.Form = append(s.sight.Form, control.Line)
		}
	}
	if s.course == nil || !s.target.Operations[s.course.Operation].ReadsText() {
		return nil
	}
	reading, err := s.surface.Read(ctx, surface.Extract{})
	s.sight.Text = reading.Text
	return err
}

// actOnCourse is act, and then stops a prepared operation whose app has left its declared course.
func (s *session) actOnCourse(ctx context.Context, actions []surface.Action, by author, r *Result) (int, error) {
	from := s.path()
	tried, err := s.act(ctx, actions, by, r)
	if err != nil || s.course == nil || r.hasHeldWrite() {
		return tried, err
	}
	at, asked := s.path(), ""
	if by == byOperation && actions[0].Kind == "navigate" {
		asked = pathOf(actions[0].URL)
	}
	if c := s.confirmation(); c.asked != nil {
		err = c.drift()
	}
	if err == nil && s.isLoginPage(at) {
		err = s.checkSignedIn(ctx)
	}
	if err == nil && (at != from || asked != "") {
		err = s.target.Operations[s.course.Operation].MatchPlace(at, asked, s.course.Params)
	}
	if err != nil && by == byAgent {
		err = s.deny(ctx, s.course, r, err)
	}
	return tried, err
}

func (s *session) isLoginPage(path string) bool {
	return s.target.Login != nil && slices.ContainsFunc(s.target.Login.Steps, func(step policy.Step) bool {
		page, _ := wire.Locate(s.target.Base(), step.URL) // the policy's check has read it
		return step.URL != "" && page.Path == path
	})
}

// checkSignedIn returns a drift fault if the page asks for a credential that the operation's form does not have.
func (s *session) checkSignedIn(ctx context.Context) error {
	reading, _ := s.surface.Read(ctx, surface.Extract{}) // a page that cannot be read asks nothing
	if !reading.AsksCredential || !s.isLoginPage(s.path()) && s.target.Operations[s.course.Operation].HasPasswordField() {
		return nil
	}
	return fault.Drifted("the app asks for a second sign-in, which only a new session gives",
		fault.Difference{Kind: fault.OfSignIn, Expected: "still valid", Seen: "asked for again at " + fault.Clip(s.path(), 200)})
}
