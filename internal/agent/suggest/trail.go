// Package suggest drafts an operation from a write that was made once, a policy from a session's writes, or a case
// for a suite from its trail. It guesses, says so, and leaves every decision to a person.
package suggest

import (
	"cmp"
	"regexp"
	"slices"

	"interlock/api"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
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

// A history is what a trail tells.
type history struct {
	scope      authority.Scope
	origins    []string
	background []string // summaries of writes that no action caused
}

func read(events []audit.Event) (*history, error) {
	h := &history{}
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

var summary = regexp.MustCompile(`^([A-Z]+)(?: \(as ([A-Z]+)\))? (https?://\S+)$`)

// splitSummary returns the method that the server would act on.
func splitSummary(text string) (method, address string) {
	parts := summary.FindStringSubmatch(text)
	if parts == nil {
		return "", ""
	}
	return cmp.Or(parts[2], parts[1]), parts[3]
}
