package session

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// typing follows what a person types while they have the controls. Keys come a few at
// a time, so it joins them into runs, which end when the person does anything else.
type typing struct {
	*env
	run      string
	deleting bool     // the last input was Backspace
	runs     []string // that went into ordinary fields
	// private counts the first of the runs: those typed before or beside a password field.
	private int
	// account is what the ordinary fields held when the person last left or submitted them.
	account       []string
	typedPassword bool
	// kept is the private text of earlier take-overs.
	kept []string
	// others is the private text of whoever the controls were taken from.
	others []string
}

func asksForPassword(focus surface.Plan) bool {
	return focus.Element.Credential || slices.ContainsFunc(focus.Controls, func(c change.Control) bool { return c.Masked && !c.Hidden })
}

// typedText returns the text that an input types, if any.
func typedText(a surface.Action) string {
	if c, err := chord.Parse(a.Key); a.Kind == "press" && err == nil && c.Types() {
		return c.Key
	}
	return a.Typed()
}

// learn tells the broker, before an input is given, what must never be shown. Focus is where the keyboard is.
func (t *typing) learn(a surface.Action, focus surface.Plan) error {
	text := typedText(a)
	switch {
	case text != "" && focus.Element.Credential:
		if !t.target.TakeOver.SignIn {
			return fault.New(fault.Prohibited, "no one signs in to %s by taking over", t.target.Name()).Next("In the policy, `take_over: {sign_in: true}` would admit it.")
		}
		t.broker.Learn(t.run+text, t.run)
		t.run, t.deleting, t.typedPassword = t.run+text, false, true
	case text != "":
		if last := len(t.runs) - 1; last >= 0 && t.runs[last] == t.run && !t.deleting {
			t.runs[last] += text
		} else {
			t.runs = append(t.runs, t.run+text)
		}
		t.run, t.deleting = t.run+text, false
	case a.Key == "Backspace":
		_, size := utf8.DecodeLastRuneInString(t.run)
		t.run, t.deleting = t.run[:len(t.run)-size], true
	default:
		t.run = ""
		t.learnFields(focus.Controls)
	}
	if asksForPassword(focus) || strings.Contains(focus.Element.Autocomplete, "username") {
		t.private = len(t.runs)
		t.broker.SetPrivate(slices.Concat(t.kept, t.runs))
	}
	return nil
}

// learnFields reads whole values, which editing may have made different from any run.
func (t *typing) learnFields(controls []change.Control) {
	var typedIn []string
	for _, c := range controls {
		if c.Masked {
			t.broker.Learn(c.Value, "")
		} else if !c.Hidden && c.Value != "" && slices.ContainsFunc(t.runs, func(run string) bool { return strings.Contains(c.Value, run) }) {
			typedIn = append(typedIn, c.Value)
		}
	}
	if typedIn != nil && (!t.typedPassword || asksForPassword(surface.Plan{Controls: controls})) {
		t.account = typedIn
	}
}

// share lets the agent see all that the person has typed into ordinary fields.
func (t *typing) share() {
	t.runs, t.private = nil, 0
	t.broker.SetPrivate(t.kept)
}

// end decides, as the agent gets its session back, what stays hidden from it. If the person
// has signed in, the name that the app accepted does not: the app shows it wherever it likes.
func (t *typing) end(ctx context.Context) {
	focus, err := t.surface.Plan(ctx, keyboardProbe)
	if err == nil && asksForPassword(focus) {
		t.private = len(t.runs)
		t.learnFields(focus.Controls)
	}
	private := t.runs[:t.private]
	if err == nil && t.typedPassword && !asksForPassword(focus) {
		private = slices.DeleteFunc(private, func(run string) bool {
			return slices.ContainsFunc(t.account, func(name string) bool { return strings.Contains(name, run) })
		})
	}
	*t = typing{env: t.env, kept: slices.Concat(t.kept, private)}
	t.broker.SetPrivate(t.kept)
}

// passOn hides one person's private text from the next, who takes the controls from them.
func (t *typing) passOn(ctx context.Context) {
	t.end(ctx)
	t.others = t.kept
}

// keyboardProbe is planned, and never run, to learn where the keyboard is.
var keyboardProbe = surface.Action{Action: api.Action{Kind: "press", Key: "Tab"}, Step: &surface.Locator{}}

// hiddenTexts is what screenshots must cover. A person sees their own typing.
func (t *typing) hiddenTexts() []string {
	if t.person != nil {
		return t.others
	}
	return t.broker.Private()
}
