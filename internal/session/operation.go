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

// operation follows the declared operation that a session works on, and notices when the app drifts from it.
type operation struct {
	*env
	dialogs *dialogs

	name    string         // of the first that was prepared; the session is for that one
	active  *effect.Effect // the prepared effect that actions are held to, or nil
	playing string         // the effect whose steps are running
	unseen  bool           // no one will look at the page that answers its write
	hurried bool           // the next step enters data, and waits for its own element
	screen  policy.Sight   // that the last action started from

	saved map[string]*policy.Operation // those that it has used from the store, by their terms
	sieve *sieve                       // set while steps run whose other writes are dropped
}

// activate makes a prepared effect, or none, the one that the session is held to.
func (o *operation) activate(e *effect.Effect) {
	var expected confirmation
	if o.active = e; e != nil {
		expected = confirmation{text: o.confirmText(e), playing: o.playing != ""}
	}
	o.dialogs.expect(expected)
}

// use makes a saved operation known to the session.
func (o *operation) use(op *policy.Operation) { o.saved[op.Saved()] = op }

func (o *operation) of(e *effect.Effect) *policy.Operation {
	if e.Saved != "" {
		return o.saved[e.Saved]
	}
	return o.target.Operations[e.Operation]
}

func (o *operation) confirmText(e *effect.Effect) string {
	return strings.TrimSpace(e.Params.Fill(o.of(e).Confirm))
}

// settleFor says how long to wait after an author's input.
// A reread compares each value with the form as it was loaded, so that must have come to rest.
func (o *operation) settleFor(by author, kind string) surface.Patience {
	switch {
	case by != byOperation:
	case o.active != nil && o.of(o.active).Reread != nil && !entersData(kind):
		return surface.Stillness
	case o.hurried:
		return surface.Requests
	}
	return surface.Rendering
}

// noteScreen notes the screen that an action starts from, since a held write may keep it from being read later.
func (o *operation) noteScreen(ctx context.Context, a surface.Action, plan surface.Plan) error {
	if a.Kind == "wait" || a.Kind == "dialog" { // they carry on the action before
		return nil
	}
	o.screen = policy.Sight{Path: o.path()}
	for _, control := range plan.Controls {
		if control.Line != "" {
			o.screen.Form = append(o.screen.Form, control.Line)
		}
	}
	if o.active == nil || !o.of(o.active).ReadsText() {
		return nil
	}
	reading, err := o.surface.Read(ctx, surface.Extract{})
	o.screen.Text = reading.Text
	return err
}

// checkConfirmed returns drift unless the page asked what the effect's operation declares, before its write.
func (o *operation) checkConfirmed(e *effect.Effect) error {
	c := o.dialogs.confirmation()
	c.text = o.confirmText(e)
	return c.drift()
}

// checkPlace returns drift if an action has led away from the active operation. From is the path before it, and asked any that a step opened.
func (o *operation) checkPlace(ctx context.Context, from, asked string) error {
	if c := o.dialogs.confirmation(); c.asked != nil && c.drift() != nil {
		return c.drift()
	}
	at := o.path()
	if o.isLoginPage(at) {
		if err := o.checkSignedIn(ctx); err != nil {
			return err
		}
	}
	if at == from && asked == "" {
		return nil
	}
	return o.of(o.active).MatchPlace(at, asked, o.active.Params)
}

func (o *operation) isLoginPage(path string) bool {
	return o.target.Login != nil && slices.ContainsFunc(o.target.Login.Steps, func(step policy.Step) bool {
		page, _ := wire.Locate(o.target.Base(), step.URL) // the policy's check has read it
		return step.URL != "" && page.Path == path
	})
}

// checkSignedIn returns drift if the page asks for a credential that the active operation's form does not have.
func (o *operation) checkSignedIn(ctx context.Context) error {
	reading, _ := o.surface.Read(ctx, surface.Extract{}) // a page that cannot be read asks nothing
	if !reading.AsksCredential || !o.isLoginPage(o.path()) && o.of(o.active).HasPasswordField() {
		return nil
	}
	return fault.Drifted("the app asks for a second sign-in, which only a new session gives",
		fault.Difference{Kind: fault.OfSignIn, Expected: "still valid", Seen: "asked for again at " + fault.Clip(o.path(), 200)})
}
