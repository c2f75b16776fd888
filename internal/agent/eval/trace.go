package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/audit"
)

// These bound a trace. Of a longer one, the first and the last entries are kept.
const (
	maxEntries   = 100
	maxDecisions = 20
	maxView      = 2000
)

// A Trace is a case's actions and decisions, as the audit log has them.
type Trace struct {
	Entries []Entry `json:"entries"`
	Omitted int     `json:"omitted,omitempty"`
}

// An Entry is an action, with the views around it and the decisions that followed it; or a decision outside any session.
type Entry struct {
	Session   string   `json:"session,omitempty"`
	By        string   `json:"by,omitempty"`
	Action    string   `json:"action"`
	Status    string   `json:"status,omitempty"`
	Error     string   `json:"error,omitempty"`
	Before    *View    `json:"before,omitempty"`
	After     *View    `json:"after,omitempty"`
	Decisions []string `json:"decisions,omitempty"`

	time string
}

// A View is an observation as the agent got it, which may be only what had changed.
type View struct {
	Observation int    `json:"observation"`
	URL         string `json:"url"`
	Text        string `json:"text"`
}

func (f *facts) trace() Trace {
	entries := []Entry{}
	for _, event := range f.Log {
		if slices.Contains([]string{"session.refused", "switch.thrown", "switch.lifted", "key.revoked"}, event.Kind) {
			entry := Entry{Action: event.Kind, time: event.Time}
			if refusal := recordOf(event).Error; refusal != nil {
				entry.Error = refusal.Message
			}
			entries = append(entries, entry)
		}
	}
	for _, s := range f.Sessions {
		opened := s.events[0]
		entries = append(entries, Entry{Session: s.ID, By: s.timeline.Scope.Actor.Name, Action: "open " + s.Target, Decisions: decisions(s.timeline.Opening), time: opened.Time})
		for _, a := range s.timeline.Actions {
			entry := Entry{Session: s.ID, By: a.By, Action: describe(a), Status: a.Status, Error: a.Error, Decisions: decisions(a.Followed), time: a.Time}
			entry.Before, entry.After = viewsAround(s.events, a.Seq)
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.time, b.time) })
	omitted := max(0, len(entries)-maxEntries)
	if omitted > 0 {
		entries = slices.Delete(entries, maxEntries/2, maxEntries/2+omitted)
	}
	return Trace{entries, omitted}
}

func describe(a *timeline.Action) string {
	words := []string{a.Kind}
	if a.Role != "" {
		words = append(words, a.Role, fault.Quoted(a.Name))
	}
	if a.Value != "" {
		words = append(words, fault.Quoted(a.Value))
	}
	return strings.Join(words, " ")
}

// viewsAround gives no view after one of Interlock's own actions that another followed, as in a login.
func viewsAround(events []audit.Event, seq int64) (before, after *View) {
	var last *audit.Event
	for i, event := range events {
		switch {
		case event.Seq > seq && event.Kind == "action" && !isStep(event):
			return viewIn(last), nil
		case event.Kind != "observation":
		case event.Seq > seq:
			return viewIn(last), viewIn(&event)
		default:
			last = &events[i]
		}
	}
	return viewIn(last), nil
}

func viewIn(observation *audit.Event) *View {
	if observation == nil {
		return nil
	}
	r := recordOf(*observation)
	return &View{r.Number, fault.Clip(r.URL, 300), fault.Clip(r.View, maxView)}
}

// decisions leaves out reads that passed before anything else, when there are too many.
func decisions(followed []timeline.Entry) (lines []string) {
	excess := len(followed) - maxDecisions
	for _, e := range followed {
		if e.Kind == "request.pass" && excess > 0 {
			excess--
			continue
		}
		line := e.Kind
		if e.Rule != "" {
			line += " (" + e.Rule + ")"
		}
		lines = append(lines, strings.TrimSpace(line+" "+fault.Clip(e.Text, 300)))
	}
	if lines = lines[:min(len(lines), maxDecisions)]; len(lines) < len(followed) {
		lines = append(lines, fmt.Sprintf("(%d more are left out)", len(followed)-len(lines)))
	}
	return lines
}
