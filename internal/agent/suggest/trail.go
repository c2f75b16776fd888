// Package suggest drafts a policy, or a case for a suite, from the trail of a session. It
// guesses, says so in comments, and leaves every decision to a person.
package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// A step is an action, and what it landed on.
type step struct {
	api.Action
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
	scope      authority.Scope
	origins    []string
	writes     []*write
	background []string // summaries of writes that no action caused

	url, confirm string
	steps        []step
	byEffect     map[string]*write
}

func read(events []audit.Event) (*history, error) {
	h := &history{byEffect: map[string]*write{}}
	for _, e := range events {
		if e.Erased {
			return nil, fault.New(fault.NotFound, "the session has been erased").Next("Do the task again in a new one.")
		}
		if err := h.add(e); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// on decodes an event's content for the function that takes it.
func on[T any](e audit.Event, take func(T)) error {
	content, err := audit.Decode[T](e)
	if err == nil {
		take(content)
	}
	return err
}

func (h *history) add(e audit.Event) error {
	switch e.Kind {
	case (registry.Opened{}).EventKind():
		return on(e, func(r registry.Opened) { h.scope = r.Scope })
	case "request.pass", "request.drop":
		return on(e, h.request)
	case event.KindAction:
		return on(e, h.act)
	case event.KindObservation:
		return on(e, h.observe)
	case event.KindDialog:
		return on(e, h.dialog)
	case "effect.staged":
		return on(e, h.hold)
	case "effect.committing":
		return on(e, h.send)
	}
	return nil
}

func (h *history) request(r event.Request) {
	switch u, err := wire.ParseURL(r.URL); {
	case err != nil:
	case r.Verdict == policy.Pass.String() && r.Rule != policy.RuleAsset && !slices.Contains(h.origins, u.Origin()):
		h.origins = append(h.origins, u.Origin())
	case r.Rule == "background":
		h.background = append(h.background, r.Method+" "+u.Origin()+u.Path)
	}
}

// observe replaces clicks that only led to a page with that page's address.
func (h *history) observe(r event.Observation) {
	if r.URL != h.url && !slices.ContainsFunc(h.steps, step.enters) && strings.HasPrefix(r.URL, "http") {
		h.steps = []step{{Action: api.Action{Kind: "navigate", URL: r.URL}}}
	}
	h.url = r.URL
}

func (h *history) dialog(r event.Dialog) {
	if r.Dialog.Kind != "confirm" || r.Outcome == "dialog_cancelled" {
		return
	}
	h.confirm = r.Dialog.Text
	if last := len(h.writes) - 1; last >= 0 && !h.writes[last].sent { // a dialog's record may follow its write's
		h.writes[last].confirm = h.confirm
	}
}

func (h *history) hold(r effect.Event) {
	if _, _, isRequest := splitSummary(r.Write.Summary); isRequest {
		h.byEffect[r.Effect] = &write{Write: *r.Write, page: r.Page, confirm: h.confirm, steps: slices.Clone(h.steps)}
		h.writes = append(h.writes, h.byEffect[r.Effect])
	}
}

func (h *history) send(r effect.Event) {
	if w := h.byEffect[r.Effect]; w != nil {
		w.sent, h.steps, h.confirm = true, nil, ""
	}
}

func (h *history) act(r event.Action) {
	switch a := r.Action; {
	case a.Kind == "navigate":
		h.steps, h.confirm = []step{{Action: a}}, ""
	case r.By == "interlock": // the login
		h.steps = nil
	case a.Kind == "wait" && a.Typed() == "", slices.Contains([]string{"scroll", "hover", "copy", "dialog", "extract"}, a.Kind):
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
