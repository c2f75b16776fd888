package policy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/lib/glob"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// actionLevels is the least level for each kind of action. A kind that is not here does not exist.
var actionLevels = map[string]Level{
	"wait": Observe, "ask_person": Observe, "discard": Observe,
	"navigate": Navigate, "click": Navigate, "hover": Navigate, "scroll": Navigate, "dialog": Navigate,
	"back": Navigate, "tab": Navigate, "copy": Navigate, "launch": Navigate, "extract": Navigate,
	"fill": Write, "type": Write, "press": Write, "select": Write, "check": Write, "play": Write,
	"drag": Write, "paste": Write, "upload": Write, "write": Write, "edit": Write, "propose": Write,
	"delete": Execute, "run": Execute,
}

// ActionKinds lists every kind of action.
func ActionKinds() []string { return slices.Sorted(maps.Keys(actionLevels)) }

// AllowAction returns a fault unless the target's surface has this kind of action, and its level allows it.
func (t *Target) AllowAction(kind string) error {
	if kinds := surfaces[t.Surface].kinds; !slices.Contains(kinds, kind) {
		return fault.New(fault.UnsupportedAction, "the %s has no action %q", t.Surface, fault.Clip(kind, 40)).Next("Use one of: %s.", strings.Join(kinds, ", "))
	}
	level := t.level()
	if kind == "launch" { // it leaves the present app
		level = t.Level
	}
	if needed := actionLevels[kind]; level < needed {
		return fault.New(fault.LevelDenied, "%s needs level %d, and %s has level %d", kind, needed, t.name, level).
			Next("Only the user can raise it, in the policy or the agent's key.")
	}
	if kind == "extract" && t.Strict() {
		return fault.New(fault.LevelDenied, "extract makes a file, and the profile of %s admits none", t.name).Next("Read the table in views, with cursor.")
	}
	return t.allowFeature(kind)
}

// An Act is an action, and what the surface found that it would land on.
type Act struct {
	Kind, Text, Key, URL string
	// Values are the options to select.
	Values []string
	// Page is the address that is shown.
	Page       string
	Role, Name string
	// Icon, Prompt and InDialog are as in signs.Control. Button is the one that Enter presses in a field.
	Icon, Prompt, Button string
	InDialog             bool
	// Credential is set for a field that takes a password or a one-time code.
	Credential bool
	// Challenge is set for a part of a CAPTCHA.
	Challenge bool
	// Autocomplete is what the field says that it takes, and Form the inputs around it.
	Autocomplete string
	Form         []change.Control
	// Argv is the command to run.
	Argv []string
	// Submits is set if the input itself is the write.
	Submits bool
}

// How far an action can be undone, as the runtime classes it. Unknown is treated as irreversible: a write that follows either is held.
const (
	Reversible   = "reversible"
	Unknown      = "unknown"
	Irreversible = "irreversible"
)

// An ActDecision is what an action gets, and by which rule.
type ActDecision struct {
	Rule, Class string
	// Fault is nil if the action may run.
	Fault *fault.Error
	// NeedsGrant is set if it may do so only while an admin's grant stands.
	NeedsGrant bool
}

// DecideAct is the one decision on an action that an agent or an operation makes.
func (t *Target) DecideAct(a Act) ActDecision {
	d := ActDecision{Rule: "level", Class: a.Class(), Fault: fault.From(t.AllowAction(a.Kind)), NeedsGrant: signs.Installs(a.Argv)}
	for _, judge := range []func(Act) (string, *fault.Error){prohibitedAct, t.limitTyping, t.limitCommand, t.denyAct} {
		if d.Fault != nil {
			break
		}
		if rule, refusal := judge(a); refusal != nil {
			d.Rule, d.Fault = rule, refusal
		}
	}
	return d
}

// Mark says how strongly the action's control says that it changes something.
func (a Act) Mark() signs.Mark {
	if a.Kind == "select" { // a menu of commands may act at once
		return signs.Control{Name: strings.Join(a.Values, " ")}.Mark()
	}
	if activates := a.Kind == "click" || a.Kind == "check" || a.Kind == "navigate" || a.Kind == "press" && activatingKey.MatchString(a.Key); !activates {
		return signs.Unmarked
	}
	if a.Role == "textbox" || a.Role == "searchbox" || a.Role == "spinbutton" { // Enter presses its form's button
		if a.Kind != "press" {
			return signs.Unmarked
		}
		return signs.Control{Role: "button", Name: a.Button}.Mark()
	}
	return signs.Control{Role: a.Role, Name: a.Name, Icon: a.Icon, Prompt: a.Prompt, InDialog: a.InDialog}.Mark()
}

// Class says how far the action can be undone.
func (a Act) Class() string {
	switch {
	case a.Submits, a.Mark() == signs.Destroys:
		return Irreversible
	case a.Kind == "click" || a.Kind == "press" || a.Kind == "dialog" || a.Kind == "drag" || a.Kind == "run":
		return Unknown
	}
	return Reversible
}

// enters reports whether the action could put something into its element.
func (a Act) enters() bool {
	movesOn := a.Kind == "press" && slices.Contains([]string{"tab", "shift+tab", "enter", "escape"}, strings.ToLower(a.Key))
	return !movesOn && slices.Contains([]string{"fill", "type", "press", "paste", "select"}, a.Kind)
}

var scrollKeys = regexp.MustCompile(`(?i)^(arrow(up|down|left|right)|page(up|down)|home|end)$`)

func (t *Target) limitTyping(a Act) (string, *fault.Error) {
	if t.Typing == nil || !a.enters() || a.Kind == "select" || a.Kind == "press" && scrollKeys.MatchString(a.Key) ||
		slices.ContainsFunc(t.Typing, func(name string) bool { return glob.Match(name, a.Name) }) {
		return "", nil
	}
	return "typing", fault.New(fault.LevelDenied, "%s %q is not a field that takes typing on %s", a.Role, a.Name, t.name).Next("Those that do are %q.", t.Typing)
}

func (t *Target) denyAct(a Act) (string, *fault.Error) {
	return t.denies("action", "this "+a.Kind, func() map[string]any {
		return map[string]any{"kind": a.Kind, "role": a.Role, "name": a.Name, "text": a.Text, "key": a.Key, "url": a.URL, "page": a.Page, "class": a.Class(), "argv": a.Argv}
	})
}
