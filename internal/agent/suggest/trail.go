// Package suggest drafts a policy, or a case for a suite, from the trail of a session. It
// guesses, says so in comments, and leaves every decision to a person.
package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// A step is an action, and what it landed on.
type step struct {
	surface.Action
	on surface.Element
}

// A write is one that the session's page made, and how it came to.
type write struct {
	effect.Write
	page, confirm string
	steps         []step
	sent          bool
}

// A history is what a trail tells.
type history struct {
	scope      effect.Scope
	origins    []string
	writes     []*write
	background []string // summaries of writes that no action caused

	url, confirm string
	steps        []step
	byEffect     map[string]*write
}

// A record has the members of every kind that matters here.
type record struct {
	Scope                 effect.Scope
	Action                surface.Action
	Element               surface.Element
	Write                 effect.Write
	Dialog                surface.Dialog
	By                    any
	Rule, Method, URL     string
	Effect, Page, Outcome string
}

func read(events []audit.Event) (*history, error) {
	h := &history{byEffect: map[string]*write{}}
	for _, event := range events {
		if event.Erased {
			return nil, fault.New(fault.NotFound, "the session has been erased").Next("Do the task again in a new one.")
		}
		var r record
		if err := event.Decode(&r); err != nil {
			return nil, err
		}
		h.add(event.Kind, r)
	}
	return h, nil
}

func (h *history) add(kind string, r record) {
	switch kind {
	case "session.opened":
		h.scope = r.Scope
	case "request.pass":
		if u, err := wire.ParseURL(r.URL); err == nil && r.Rule != policy.RuleAsset && !slices.Contains(h.origins, u.Origin()) {
			h.origins = append(h.origins, u.Origin())
		}
	case "request.drop":
		if u, err := wire.ParseURL(r.URL); err == nil && r.Rule == "background" {
			h.background = append(h.background, r.Method+" "+u.Origin()+u.Path)
		}
	case "action":
		h.act(r)
	case "observation":
		// Clicks that only led here are better replaced by the page's address.
		if r.URL != h.url && !slices.ContainsFunc(h.steps, step.enters) && strings.HasPrefix(r.URL, "http") {
			h.steps = []step{{Action: surface.Action{Kind: "navigate", URL: r.URL}}}
		}
		h.url = r.URL
	case "dialog":
		if r.Dialog.Kind == "confirm" && r.Outcome != "dialog_cancelled" {
			h.confirm = r.Dialog.Text
			if last := len(h.writes) - 1; last >= 0 && !h.writes[last].sent { // a dialog's record may follow its write's
				h.writes[last].confirm = h.confirm
			}
		}
	case "effect.staged":
		if _, _, isRequest := splitSummary(r.Write.Summary); isRequest {
			h.byEffect[r.Effect] = &write{Write: r.Write, page: r.Page, confirm: h.confirm, steps: slices.Clone(h.steps)}
			h.writes = append(h.writes, h.byEffect[r.Effect])
		}
	case "effect.committing":
		if w := h.byEffect[r.Effect]; w != nil {
			w.sent, h.steps, h.confirm = true, nil, ""
		}
	}
}

func (h *history) act(r record) {
	switch a := r.Action; {
	case a.Kind == "navigate":
		h.steps, h.confirm = []step{{Action: a}}, ""
	case r.By == "interlock": // the login
		h.steps = nil
	case a.Kind == "wait" && a.Typed() == "", slices.Contains([]string{"scroll", "hover", "copy", "dialog"}, a.Kind):
	default:
		h.steps = append(h.steps, step{a, r.Element})
	}
}

func (s step) enters() bool {
	return slices.Contains([]string{"fill", "type", "select", "check", "upload"}, s.Kind)
}

var summary = regexp.MustCompile(`^([A-Z]+)(?: \(as ([A-Z]+)\))? (https?://\S+)$`)

// splitSummary returns the method that the server would act on.
func splitSummary(text string) (method, address string, ok bool) {
	parts := summary.FindStringSubmatch(text)
	if parts == nil {
		return "", "", false
	}
	return cmp.Or(parts[2], parts[1]), parts[3], true
}
