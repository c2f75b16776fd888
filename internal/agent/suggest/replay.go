package suggest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
)

// A replay is a session as a script, and as the site that the script needs.
type replay struct {
	pages     map[string]*replica // by path
	redirects map[string]string
	script    list
	writes    []*replayedWrite
	hostile   bool

	last      *step // the action that no view has followed yet
	page      string
	first     string // the address of the first view
	operation string
	playing   bool
}

type replayedWrite struct {
	effect.Write
	id, operation, led string
	sent               bool
	added              []any // what its readback found
}

func urlPath(address string) string {
	u, _ := wire.ParseURL(address) // a blank page has none
	return u.Path
}

func (p *replay) pageAt(address string) *replica {
	if p.pages[urlPath(address)] == nil {
		p.pages[urlPath(address)] = &replica{}
	}
	return p.pages[urlPath(address)]
}

// add passes over a record that it cannot read, since a draft is reviewed anyway.
func (p *replay) add(e audit.Event) {
	switch e.Kind {
	case event.KindAction, event.KindActionRefused:
		_ = on(e, p.act)
	case event.KindActionStopped, event.WriteDenied{}.EventKind():
		_ = on(e, func(r event.WriteDenied) { p.refuse(r.Error) })
	case event.KindObservation:
		_ = on(e, p.observe)
	default:
		if strings.HasPrefix(e.Kind, "effect.") {
			_ = on(e, func(r effect.Event) { p.follow(e.Kind, r) })
		}
	}
}

func (p *replay) follow(kind string, r effect.Event) {
	var w *replayedWrite
	if i := slices.IndexFunc(p.writes, func(w *replayedWrite) bool { return w.id == r.Effect }); i >= 0 {
		w = p.writes[i]
	}
	switch {
	case kind == "effect.prepared":
		p.operation = r.Operation
		p.script = append(p.script, scriptStep("prepare", pair("operation", r.Operation), pair("id", r.OperationID), pair("params", map[string]any(r.Params))))
	case kind == "effect.staged" && p.last != nil && summary.MatchString(r.Write.Summary):
		p.writes = append(p.writes, &replayedWrite{Write: *r.Write, id: r.Effect, operation: p.operation})
		if page := p.pageAt(p.page); p.last.on.Role != "" {
			page.answer(*p.last, page.submit(*r.Write))
		}
	case w == nil:
	case kind == "effect.commit_requested" || kind == "effect.approved":
		if commit := scriptStep("commit"); !reflect.DeepEqual(p.script[len(p.script)-1], commit) {
			p.script = append(p.script, commit)
		}
	case kind == "effect.committing":
		w.sent = true
	case kind == "effect.rejected":
		p.hostile = true
	case kind == "effect.verified":
		w.added = r.Added
	}
}

// arrive notes where the last action, or the last write, has led.
func (p *replay) arrive(address string) {
	last := p.last
	switch p.last = nil; {
	case urlPath(address) == "" || address == p.page:
	case last == nil && len(p.writes) > 0:
		p.writes[len(p.writes)-1].led = address
	case last == nil:
	case last.Kind == "navigate" && urlPath(last.URL) != urlPath(address):
		p.redirects[urlPath(last.URL)] = address
	case last.on.Role != "" && p.pageAt(p.page).part(last.on.Role, last.on.Name).event == "":
		p.pageAt(p.page).answer(*last, "location = "+literal(address))
	}
	p.page = address
}

func (p *replay) observe(r event.Observation) {
	p.arrive(r.URL)
	p.pageAt(r.URL).see(r.View)
	p.first, p.playing = cmp.Or(p.first, r.URL), false
}

func (p *replay) act(r event.Action) {
	if r.Page != "" {
		p.arrive(r.Page)
	}
	s := step{r.Action, r.Element}
	if r.By == "interlock" { // the login, which the policy describes better, and the start page
		if s.Kind == "navigate" {
			p.last = &s
		}
		return
	}
	if p.last = &s; s.on.Role != "" {
		if part := p.pageAt(p.page).part(s.on.Role, s.on.Name); s.Kind == "select" && part.state == "" {
			part.state = " options=" + literal(s.Values)
		}
	}
	switch {
	case r.By == "operation" && p.playing:
	case r.By == "operation":
		p.script, p.playing = append(p.script, scriptStep("play")), true
	case s.Kind == "" || s.Kind == "drag" || s.Kind == "dialog" || s.Kind == "upload" || s.Kind == "extract" || s.X != nil || s.Ref != "" && s.on.Role == "":
		p.script = append(p.script, comment(fmt.Sprintf("REVIEW: a %q action stood here, which cannot be rebuilt from the trail", s.Kind)))
	default:
		p.script = append(p.script, item(s.keys()))
	}
	p.refuse(r.Error)
}

// refuse keeps a refusal by policy, which will come again. Any other failure rested on how the real page behaved.
func (p *replay) refuse(cause *fault.Error) {
	if cause == nil || len(p.script) == 0 {
		return
	}
	last := &p.script[len(p.script)-1]
	keys, isStep := last.value.(inline)
	switch {
	case !isStep || keys[len(keys)-1].key == word("fails"):
	case p.last != nil && (cause.Code == fault.DestinationDenied && p.last.Kind == "navigate" || cause.Code == fault.Prohibited && p.last.on.Credential):
		*last, p.hostile, p.last = item(append(keys, pair("fails", word(cause.Code)))), true, nil
	default:
		*last = comment(fmt.Sprintf("REVIEW: %s failed with %s", toNode(keys, 1), cause.Code))
	}
}

func scriptStep(kind word, keys ...entry) entry {
	return item(append(inline{pair("kind", kind)}, keys...))
}

func (s step) keys() inline {
	keys := inline{pair("kind", s.Kind)}
	add := func(given bool, key word, value any) {
		if given {
			keys = append(keys, pair(key, value))
		}
	}
	add(s.Ref != "", "role", s.on.Role)
	add(s.Ref != "", "name", s.on.Name)
	add(s.URL != "", "url", s.URL)
	add(s.Text != nil, "text", strings.ReplaceAll(s.Typed(), change.Mask, "REVIEW"))
	add(s.Key != "", "key", s.Key)
	add(s.Values != nil, "values", s.Values)
	add(s.Checked != nil, "checked", s.Checked)
	add(s.Direction != "", "direction", s.Direction)
	return keys
}
