package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/change/story"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/session"
)

// An Operation is a draft of one. Its text holds no value of the write that it was made from.
type Operation struct {
	// Example are the parameters of that write, and Rehearsal some that should reach it again now that it has been sent.
	Example, Rehearsal policy.Params

	write   *effect.Effect
	base    string
	names   []string // the texts that its record was known by
	params  []*param
	record  *param // the one that finds the record by its name, if any
	steps   list
	request string
	fields  []*role
	reads   list
	reread  []string
	confirm string
	form    []string
	// checksRecord is set if the write's record must have the name of the parameter, and onlySets if no step does more than set a value.
	checksRecord, onlySets bool
	// recordBox is the label of the box that has the record's name, if one does.
	recordBox string
	// hasFixed is set if a step enters something that is no parameter.
	hasFixed bool
}

// Operations drafts an ad hoc write in each way that its steps allow, the shortest first. Session has all the effects of its session.
func Operations(e *effect.Effect, all []*effect.Effect) (drafts []*Operation, err error) {
	if e.Write == nil || e.Operation != "" || e.Replay == nil || e.Replay.Steps == nil {
		return nil, fault.New(fault.UnsupportedAction, "effect %s cannot become an operation, since %s", e.ID, cmp.Or(e.NoReplay, "no steps of a browser are kept for it")).
			Next("Make the write again in a browser. If you take over for it, press Record first.")
	}
	steps, pages, err := session.WayTo(e.Replay.Steps)
	if err != nil {
		return nil, err
	}
	if steps = meaningful(steps); len(steps) == 0 {
		return nil, cannotSave("no click or entry led to it")
	}
	for _, start := range newOperation(e).starts(steps) {
		o := newOperation(e)
		if err := o.draftSteps(steps[start:]); err != nil {
			return nil, err
		}
		if err := o.draftRequest(); err != nil {
			return nil, err
		}
		if err := o.draftReads(all, len(steps)-start); err != nil {
			return nil, err
		}
		o.draftChecks(pages)
		drafts = append(drafts, o)
	}
	return drafts, nil
}

func cannotSave(format string, args ...any) error {
	return fault.New(fault.UnsupportedAction, "the write cannot become an operation, since %s", fmt.Sprintf(format, args...)).Next("Make it again in another way, or leave it ad hoc.")
}

func newOperation(e *effect.Effect) *Operation {
	o := &Operation{Example: policy.Params{}, Rehearsal: policy.Params{}, write: e, base: strings.TrimSuffix(e.Scope.Base, "/")}
	if w := e.Write; !w.IsNew {
		subject := w.Subject
		if _, named, hasHeading := strings.Cut(subject.Record, " | "); hasHeading || len(w.Changes) > 0 { // a heading may be of any record
			subject.Record = named
		}
		o.names = story.Names(subject)
		for _, box := range story.BoxesOf(w.Changes, w.Fields) {
			o.names = append(o.names, box.Text)
		}
	}
	return o
}

// variesByRecord reports whether its form may be any record's, so that what the page fills in will differ from the example's.
func (o *Operation) variesByRecord() bool {
	return o.record != nil || !o.write.Write.IsNew && slices.ContainsFunc(o.params, func(p *param) bool { return p.isID })
}

// Name returns a name for it, from what was pressed and where.
func (o *Operation) Name() string {
	w := o.write.Write
	verb := "change"
	if w.IsNew {
		verb = "add"
	} else if len(w.Changes) == 0 {
		verb = slug(o.withoutValues(o.pressed()), "change")
	}
	_, address := splitSummary(w.Summary)
	for _, segment := range slices.Backward(strings.Split(pathOf(address), "/")) {
		if noun := slug(segment, ""); noun != "" && !signs.IsRecordID(segment) && signs.LeaningOf(segment) == signs.Unclear && !strings.Contains(segment, ".") {
			return verb + "_" + noun
		}
	}
	return verb + "_record"
}

func (o *Operation) draftChecks(pages []string) {
	w := o.write.Write
	o.reread = []string{}
	for _, address := range pages {
		if page := o.withIDs(relative(address, o.base), false); !namesRecord(page) && !o.hasValue(page) {
			o.reread = append(o.reread, page)
		}
	}
	if !o.variesByRecord() && !slices.ContainsFunc(w.Form, o.hasValue) {
		o.form = w.Form
	}
	if o.record == nil {
		return
	}
	boxes := story.BoxesOf(w.Changes, w.Fields)
	if i := slices.IndexFunc(boxes, func(b story.Box) bool { return b.Text == o.record.text && !o.hasValue(b.Label) }); i >= 0 {
		o.recordBox = boxes[i].Label
	}
	o.checksRecord = o.recordBox != "" || slices.Contains(story.Names(w.Subject), o.record.text)
}

// Confirm takes in the changes of a rehearsal that reached the write. If the form had kept the example's values, and is only saved,
// a later form that has its values already need not be sent. A form that only starts with a default must be.
func (o *Operation) Confirm(rehearsed []api.Change) {
	w := o.write.Write
	hasKept := len(rehearsed) > 0 && !slices.ContainsFunc(rehearsed, func(now api.Change) bool {
		return !slices.ContainsFunc(w.Changes, func(was api.Change) bool { return was.Label == now.Label && was.After == now.Before })
	})
	o.onlySets = hasKept && o.variesByRecord() && !o.hasFixed && signs.OnlySaves(o.pressed()) && (o.record == nil || o.checksRecord)
}

// pressed returns the name of the control that made the write.
func (o *Operation) pressed() string {
	_, quoted, _ := strings.Cut(o.write.Write.Subject.Control, " ")
	name, _ := strconv.Unquote(quoted) // or it has none
	return name
}

func (o *Operation) keys() mapping {
	var params, fields, screen mapping
	for _, p := range o.params {
		params = append(params, pair(word(p.name), p.schema))
	}
	for _, r := range o.fields {
		fields = append(fields, entry{key: r.name, value: r.spec()})
	}
	keys := mapping{pair("description", o.description()), pair("params", params), pair("request", o.request), pair("fields", fields)}
	if o.confirm != "" {
		keys = append(keys, pair("confirm", o.confirm))
	}
	if o.checksRecord {
		screen = append(screen, pair("subject", o.record.mark()))
	}
	if o.recordBox != "" {
		screen = append(screen, pair("subject_in", o.recordBox))
	}
	var controls list
	for _, control := range o.form {
		controls = append(controls, item(control))
	}
	keys = append(keys, pair("screen", append(screen, pair("form", controls))), pair("steps", o.steps), pair("reads", o.reads), pair("reread", o.reread))
	if o.onlySets {
		keys = append(keys, pair("skip_unchanged", true))
	}
	return keys
}

func (o *Operation) description() string {
	what := "Acts on a record"
	if w := o.write.Write; w.IsNew {
		what = "Adds a record"
	} else if len(w.Changes) > 0 {
		what = "Changes a record"
	}
	what += " in " + o.write.Scope.Target
	if control := o.pressed(); control != "" {
		what += fmt.Sprintf(", as %q does", fault.Clip(o.withMarks(control), 40))
	}
	w := o.write.Write
	if heading, _, _ := strings.Cut(w.Subject.Record, " | "); heading != "" && len(w.Changes) > 0 && !o.hasValue(heading) && !hasDigit(heading) {
		what += fmt.Sprintf(" on the page %q", fault.Clip(heading, 60))
	}
	return what + "."
}

// Text returns what would stand under its name in a policy.
func (o *Operation) Text() string { return render(o.keys()) }

func relative(address, base string) string {
	if path, under := strings.CutPrefix(address, base+"/"); under {
		return "/" + path
	}
	return address
}

var origin = regexp.MustCompile(`^https?://[^/]+`)

func pathOf(address string) string { return origin.ReplaceAllString(address, "") }
