// Package fit shortens a tool's result to what an agent's client can take, and says in it how to read the rest.
package fit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
)

const (
	// maxResult leaves room, under the 32 kB that an agent is promised, for what a way in adds.
	maxResult = 28_000
	// leastForEffects is what a long view must leave for the writes.
	leastForEffects = 10_000
	maxForNotices   = 8_000
)

// A cut says how much of each effect is kept: how many fields, and how many characters of a text.
type cut struct{ fields, text int }

// The agent made the write, so even the first does not give all of it back. People see it whole.
var cuts = []cut{{200, 2000}, {200, 500}, {100, 200}, {50, 100}, {20, 100}, {5, 60}, {0, 60}, {0, 20}, {0, 5}}

// sizeOf is the size of a value as JSON at its largest, with a space after each separator and all but ASCII escaped.
func sizeOf(value any) (size int) {
	text, _ := json.Marshal(value) // plain data
	var previous rune
	for _, r := range string(text) {
		switch {
		case r > 0xffff:
			size += 12
		case r > '~':
			size += 6
		case r == ',' || r == ':' && previous == '"':
			size += 2
		default:
			size++
		}
		previous = r
	}
	return size
}

// Result shortens a result. From is where its view began, if the same call can be repeated for the rest. The screenshot does not count.
func Result(r *api.Result, from *ViewCursor) {
	shot := r.Screenshot
	r.Screenshot = nil
	defer func() { r.Screenshot = shot }()
	fitMessages(r)
	if r.Effect != nil {
		rest := *r
		rest.Effect, rest.Effects = nil, nil
		fitEffects(r, max(leastForEffects, maxResult-sizeOf(rest)))
	}
	if over := sizeOf(r) - maxResult; over > 0 && r.View != "" {
		fitView(r, from, max(sizeOf(r.View)-over, 2000))
	}
}

// Joined is Result for one that was put together from several that each fitted. It leaves alone one that still fits.
func Joined(r *api.Result) {
	const slack = 1000 // for the notices that fitting adds
	text := *r
	if text.Screenshot = nil; sizeOf(text) > maxResult+slack {
		Result(r, nil)
	}
}

func fitMessages(r *api.Result) {
	for limit := maxForNotices; limit > 50 && sizeOf(r.Notices)+sizeOf(r.Error) > maxForNotices; limit /= 2 {
		for i, n := range r.Notices {
			if !n.IsOwn() {
				r.Notices[i].Message = fault.Clip(n.Message, limit)
			}
		}
		if r.Error != nil {
			short := r.Error.Next("%s", fault.Clip(r.Error.Hint, max(limit, 200)))
			short.Message, short.Drift = fault.Clip(short.Message, max(limit, 200)), cut{text: limit}.drift(short.Drift)
			r.Error = short
		}
	}
}

func fitEffects(r *api.Result, room int) {
	main, all := *r.Effect, r.Effects
	var short []string
	for _, c := range cuts {
		short, r.Effects = nil, nil
		for _, whole := range append([]api.Effect{main}, all...) {
			v, shortened := c.apply(whole)
			if shortened && !slices.Contains(short, v.ID) {
				short = append(short, v.ID)
			}
			r.Effects = append(r.Effects, v)
		}
		r.Effect, r.Effects = &r.Effects[0], r.Effects[1:]
		if sizeOf(r.Effect)+sizeOf(r.Effects) <= room {
			break
		}
	}
	if len(all) == 0 {
		r.Effects = nil
	}
	if short != nil && !slices.ContainsFunc(r.Notices, func(n fault.Notice) bool { return n.Code == api.NoticeShortened }) {
		r.Notices = append(r.Notices, fault.Notice{Code: api.NoticeShortened, Message: "The fields of " + strings.Join(short, ", ") +
			` are cut short here; the write itself is whole. To read them all, call readback_target_state with the effect and cursor "0".`})
	}
}

// apply reports whether anything of the fields was left out.
func (c cut) apply(v api.Effect) (_ api.Effect, shortened bool) {
	fields := v.Fields
	if len(fields) > c.fields { // what the page showed says more than what it hid
		fields = slices.Clone(fields)
		slices.SortStableFunc(fields, func(a, b change.Field) int { return min(len(b.Label), 1) - min(len(a.Label), 1) })
		fields, shortened = fields[:c.fields], true
	}
	v = c.details(v)
	for _, whole := range fields {
		f := c.naming(whole)
		f.Value = fault.Clip(f.Value, c.text)
		v.Fields, shortened = append(v.Fields, f), shortened || f.Value != whole.Value
	}
	return v, shortened
}

func (c cut) naming(f change.Field) change.Field {
	limit := min(c.text, 300)
	f.Name, f.Label, f.Option = fault.Clip(f.Name, limit), fault.Clip(f.Label, limit), fault.Clip(f.Option, limit)
	return f
}

// details returns the effect with no fields, and all else cut.
func (c cut) details(v api.Effect) api.Effect {
	if c.fields == 0 {
		v = api.Effect{
			ID: v.ID, Session: v.Session, State: v.State, Reason: v.Reason, Digest: v.Digest, CreatedAt: v.CreatedAt, Summary: v.Summary, Warning: v.Warning,
			Approval: v.Approval, ApprovalURL: v.ApprovalURL, Sent: v.Sent, Readback: v.Readback, VerifiedBy: v.VerifiedBy, Ahead: v.Ahead, Likely: v.Likely,
		}
	}
	limit := 2 * c.text
	v.Fields, v.Drift, v.Changes, v.Purpose = []change.Field{}, c.drift(v.Drift), c.changes(v.Changes), fault.Clip(v.Purpose, limit)
	if s := v.Subject; s != nil {
		v.Subject = &api.Subject{Control: fault.Clip(s.Control, limit), Record: fault.Clip(s.Record, limit), Question: fault.Clip(s.Question, limit)}
	}
	if v.Reread != nil && sizeOf(v.Reread) > 4*limit { // the detail says it too
		v.Reread = &api.Reread{Result: v.Reread.Result}
	}
	v.Summary, v.Detail, v.Warning = fault.Clip(v.Summary, limit), fault.Clip(v.Detail, limit), fault.Clip(v.Warning, limit)
	if v.Response != nil {
		response := *v.Response
		response.Location, response.Message = fault.Clip(response.Location, limit), fault.Clip(response.Message, limit)
		v.Response = &response
	}
	if sizeOf(v.Params)+sizeOf(v.Rows) > 4*limit { // the agent gave them
		v.Params, v.Rows = nil, nil
	}
	return v
}

func (c cut) changes(all []api.Change) []api.Change {
	kept, limit := slices.Clone(all[:min(len(all), c.fields/4)]), min(c.text, 300)
	for i := range kept {
		kept[i].Label, kept[i].Before, kept[i].After = fault.Clip(kept[i].Label, limit), fault.Clip(kept[i].Before, limit), fault.Clip(kept[i].After, limit)
	}
	return kept
}

func (c cut) drift(all []fault.Difference) []fault.Difference {
	kept := slices.Clone(all[:min(len(all), max(1, c.text/20))])
	for i := range kept {
		kept[i].Expected, kept[i].Seen = fault.Clip(kept[i].Expected, c.text), fault.Clip(kept[i].Seen, c.text)
	}
	return kept
}

// prefixOf returns a start of text that takes at most room as JSON.
func prefixOf(text string, room int) string {
	room = max(room, 0)
	for end := min(len(text), room); ; {
		for back := 1; back < utf8.UTFMax && end > 0 && end < len(text) && !utf8.RuneStart(text[end]); back++ {
			end--
		}
		size := sizeOf(text[:end])
		if size <= room || end == 0 {
			return text[:end]
		}
		end = end * room / size
	}
}

// A ViewCursor leads to the rest of a view that was cut here, and not by its surface.
type ViewCursor struct {
	skip int
	// Surface is the cursor that the view was made with.
	Surface string
}

// ParseViewCursor reads the cursor of a call.
func ParseViewCursor(text string) ViewCursor {
	var c ViewCursor
	head, rest, _ := strings.Cut(text, "/")
	if _, err := fmt.Sscanf(head, "rest-%d", &c.skip); err != nil || c.skip < 0 {
		return ViewCursor{Surface: text}
	}
	c.Surface = rest
	return c
}

// Rest returns a view without the part that earlier results showed.
func (c ViewCursor) Rest(view string) string { return view[min(c.skip, len(view)):] }

func fitView(r *api.Result, from *ViewCursor, room int) {
	const noteSize = 200
	shown := prefixOf(r.View, room-noteSize)
	if end := strings.LastIndexByte(shown, '\n'); end > len(shown)/2 {
		shown = shown[:end+1]
	}
	note := "call observe_interface for a whole view"
	if r.Cursor = ""; from != nil {
		r.Cursor = fmt.Sprintf("rest-%d/%s", from.skip+len(shown), from.Surface)
		note = fmt.Sprintf("repeat this call with cursor=%q for the rest", r.Cursor)
	}
	r.View = strings.TrimSuffix(shown, "\n") + "\n(cut short: " + note + ")"
}

// PageOfFields puts in r as many of the effect's fields as fit, from a cursor on. A long value goes on in the next page.
func PageOfFields(r *api.Result, whole api.Effect, cursor string) error {
	var index, offset int
	_, err := fmt.Sscanf(cursor+".0", "%d.%d", &index, &offset)
	if err != nil || index < 0 || index > len(whole.Fields) || offset < 0 || offset > 0 && (index == len(whole.Fields) || offset > len(whole.Fields[index].Value)) {
		return fault.New(fault.InvalidAction, "%q is not a cursor of that effect", fault.Clip(cursor, 40)).Next(`Start with "0", then give the cursor that each page returns.`)
	}
	v := cut{fields: 1, text: 200}.details(whole)
	r.Session, r.Effect = v.Session, &v
	for room := maxResult - sizeOf(r) - 500; index < len(whole.Fields); index, offset = index+1, 0 {
		f := cuts[0].naming(whole.Fields[index])
		rest := f.Value[offset:]
		f.Value = ""
		room -= sizeOf(f)
		f.Value = prefixOf(rest, room)
		fits := room > 0 && len(f.Value) == len(rest)
		if fits || len(v.Fields) == 0 {
			v.Fields, room, offset = append(v.Fields, f), room-sizeOf(f.Value), offset+len(f.Value)
		}
		if !fits {
			r.Cursor = fmt.Sprintf("%d.%d", index, offset)
			r.Notices = append(r.Notices, fault.Notice{Code: api.NoticeShortened, Message: fmt.Sprintf("There is more, from field %s on. Call again with cursor %q.", f.ID, r.Cursor)})
			break
		}
	}
	return nil
}
