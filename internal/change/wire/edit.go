package wire

import (
	"errors"
	"slices"
	"strconv"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// Edit returns the request with the edits applied. Field ids are those of r.
// A query or body that no edit touches keeps its exact bytes.
func (r Request) Edit(edits []change.Edit) (Request, error) {
	e := editor{fields: r.Fields(), query: r.query(), body: r.body(), touched: map[document]bool{}, seen: map[string]bool{}}
	e.addTo = e.body
	if r.IsSafeMethod() {
		e.addTo = e.query
	}
	for i, edit := range edits {
		if name, err := e.apply(edit); err != nil {
			return Request{}, fault.New(fault.InvalidInput, "edit %d (%q) cannot be made: %v", i+1, fault.Clip(name, 80), err).
				Next("Nothing was sent. Correct the edit and approve again.")
		}
	}
	if e.touched[e.body] {
		r.Body = e.body.encode()
	}
	if e.touched[e.query] {
		r.URL.Query = ""
		if query := e.query.encode(); len(query) > 0 {
			r.URL.Query = "?" + string(query)
		}
	}
	return r, nil
}

type editor struct {
	fields             []change.Field
	query, body, addTo document
	touched            map[document]bool
	seen               map[string]bool
}

func (e *editor) apply(edit change.Edit) (name string, err error) {
	value, hasValue := edit.Text()
	switch {
	case edit.Add != "" && edit.Field == "" && hasValue && !edit.Remove:
		e.touched[e.addTo] = true
		return edit.Add, e.addTo.add(edit.Add, edit)
	case edit.Add != "" || edit.Field == "" || hasValue == edit.Remove:
		return edit.Field + edit.Add, errors.New("an edit is {field, set}, {field, remove: true} or {add, set}")
	}
	at := slices.IndexFunc(e.fields, func(f change.Field) bool { return f.ID == edit.Field })
	if at < 0 {
		return edit.Field, errors.New("no field has that id; ids are like b1 and q1, and are listed with the fields")
	}
	f := e.fields[at]
	if e.seen[f.ID] {
		return f.Name, errors.New("the field is edited twice")
	}
	if f.In == change.InHeader || f.ReadOnly && !edit.Remove {
		return f.Name, errors.New("the field is read-only")
	}
	doc := e.body
	if f.In == change.InQuery {
		doc = e.query
	}
	e.seen[f.ID], e.touched[doc] = true, true
	position, _ := strconv.Atoi(f.ID[1:])
	if edit.Remove {
		return f.Name, doc.remove(position - 1)
	}
	return f.Name, doc.set(position-1, value)
}
