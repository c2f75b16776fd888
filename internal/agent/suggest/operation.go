package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	steps = meaningful(steps)
	for _, start := range newOperation(e).starts(steps) {
		o := newOperation(e)
		if err := o.draftSteps(steps[start:]); err != nil {
			return nil, err
		}
		o.draftRequest()
		o.draftReads(all, len(steps)-start)
		o.draftChecks(pages)
		drafts = append(drafts, o)
	}
	return drafts, nil
}

func newOperation(e *effect.Effect) *Operation {
	o := &Operation{Example: policy.Params{}, Rehearsal: policy.Params{}, write: e, base: strings.TrimSuffix(e.Scope.Base, "/")}
	if w := e.Write; !w.IsNew {
		subject := w.Subject
		if _, named, hasHeading := strings.Cut(subject.Record, " | "); hasHeading || len(w.Changes) > 0 { // a heading may be of any record
			subject.Record = named
		}
		o.names = story.Names(subject, w.Changes, w.Fields)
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
		_, control, _ := strings.Cut(w.Subject.Control, " ")
		verb = slug(o.withoutValues(control), "change")
	}
	_, address, _ := splitSummary(w.Summary)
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
	o.checksRecord = o.record != nil && slices.Contains(story.Names(w.Subject, w.Changes, w.Fields), o.record.text)
	hadValue := slices.ContainsFunc(o.params, func(p *param) bool { return p.before != "" })
	o.onlySets = o.variesByRecord() && hadValue && !o.hasFixed && (o.record == nil || o.checksRecord)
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
	_, quoted, _ := strings.Cut(o.write.Write.Subject.Control, " ")
	if control, err := strconv.Unquote(quoted); err == nil && control != "" {
		return fmt.Sprintf("%s in %s, as %q does.", what, o.write.Scope.Target, fault.Clip(o.withMarks(control), 40))
	}
	return what + " in " + o.write.Scope.Target + "."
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
