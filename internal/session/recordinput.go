package session

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/surface"
)

// follow takes in an input that is about to run. The teller has looked at its page.
func (r *recording) follow(in input, news pageNews) {
	a, plan := in.action.Action, in.plan
	r.news = pageNews{address: news.address, opened: r.news.opened || news.opened, saved: r.news.saved || news.saved}
	if news.opened {
		r.entered = nil
	}
	r.unnamed, r.pressedAt = false, nil
	switch a.Kind {
	case "click":
		r.click(in)
	case "type", "press":
		r.key(in.action, plan)
	case "select":
		if plan.Field != nil {
			r.edit = &edit{plan: plan, expected: &api.Action{Kind: "select", Values: a.Values}}
		}
	case "dialog":
		if a.Typed() == "" {
			a.Text = nil
		}
		r.add(api.Action{Kind: a.Kind, Accept: a.Accept, Text: a.Text}, surface.Plan{Dialog: plan.Dialog})
	case "navigate", "back":
		r.add(api.Action{Kind: a.Kind, URL: a.URL}, surface.Plan{})
	}
}

func (r *recording) click(in input) {
	a, plan, entered := in.action, in.plan, r.entered
	route := &r.pipeline.teller.route
	isPlain := a.Button == "" || a.Button == "left"
	switch r.entered = nil; {
	case plan.Unlisted || plan.Element.Role == "":
		r.unnamed = true
	case plan.Field != nil && isPlain:
		if r.edit = (&edit{plan: plan, expected: &plan.Field.Holds}); plan.Field.Holds.Kind == "check" {
			r.edit.expected = toggled(plan)
		} else if plan.Field.Holds.Kind == "fill" {
			r.entered = &in
		}
	default:
		if entered != nil {
			r.add(api.Action{Kind: "click"}, entered.plan)
		}
		click := api.Action{Kind: "click", Modifiers: a.Modifiers}
		if !isPlain {
			click.Button = a.Button
		}
		if last := len(route.steps) - 1; a.Count > 1 && last >= 0 && place(route.steps[last].On).isSame(locatorOf(plan)) {
			route.steps[last].Action.Count = min(a.Count, 3)
			return
		}
		r.add(click, plan)
		r.pressedAt = &a
	}
}

func toggled(box surface.Plan) *api.Action {
	return &api.Action{Kind: "check", Checked: new(box.Element.Role == "radio" || !*box.Field.Holds.Checked)}
}

// release tells a drag from a click, as the mouse comes up.
func (r *recording) release(up surface.Action) {
	const slip = 20 // pixels
	if down := r.pressedAt; down != nil && down.X != nil && down.Y != nil && up.X != nil && up.Y != nil && math.Hypot(*up.X-*down.X, *up.Y-*down.Y) > slip {
		r.breakOff("a drag led to it")
	}
	r.pressedAt = nil
}

var (
	// movingKey only moves the keyboard or the view, and editingKey edits a field that has the keyboard.
	movingKey  = regexp.MustCompile(`(?i)^(shift\+)?(tab|page(up|down)|home|end)$`)
	editingKey = regexp.MustCompile(`(?i)^((control|meta|shift|alt)\+)*(backspace|delete|home|end|arrow(left|right))$|^((control|meta|shift)\+)+[acvxyz]$`)
	arrowKey   = regexp.MustCompile(`(?i)^(shift\+)?arrow`)
)

func (r *recording) key(a surface.Action, plan surface.Plan) {
	text, field, role := typedText(a), plan.Field, plan.Element.Role
	isEnter, isSpace, isArrow := strings.EqualFold(a.Key, "Enter"), text == " " || strings.EqualFold(a.Key, "Space"), arrowKey.MatchString(a.Key)
	switch {
	case field != nil && field.Holds.Kind == "check" && isSpace:
		r.edit = &edit{plan: plan, expected: toggled(plan)}
	case field != nil && (text != "" || isSpace || editingKey.MatchString(a.Key) || isArrow && field.TakesArrows || strings.HasSuffix(a.Key, "Enter") && !strings.Contains(a.Key, "Control") && field.TakesEnter):
		r.edit = &edit{plan: plan, typed: text != "" && field.Holds.Kind == "fill", follows: isArrow && role == "radio"}
	case a.Kind == "type" && text == "":
	case movingKey.MatchString(a.Key):
		if r.entered = nil; field != nil { // Home and End may choose from a menu
			r.edit = &edit{plan: plan, expected: &field.Holds}
		}
	case (isEnter || isSpace) && role == "button", isEnter && role == "link":
		r.add(api.Action{Kind: "click"}, plan)
	case (isArrow || isSpace) && slices.Contains([]string{"", "button", "link"}, role): // it scrolls
	case text != "" && !isSpace:
		r.breakOff("text was typed outside any field")
	case isSpace:
		r.add(api.Action{Kind: "press", Key: "Space"}, plan)
	default:
		r.add(api.Action{Kind: "press", Key: a.Key}, plan)
	}
}
