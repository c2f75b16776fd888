package policy

import (
	"cmp"
	"maps"
	"slices"

	"cel.dev/cel-go/cel"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// An Operation is a declared business change.
type Operation struct {
	Description string                    `yaml:"description"`
	Params      map[string]map[string]any `yaml:"params"`
	Request     string                    `yaml:"request"`
	Fields      map[string]any            `yaml:"fields"`
	Reversible  bool                      `yaml:"reversible"`
	Approval    string                    `yaml:"approval"`
	Level       Level                     `yaml:"level"`
	Confirm     string                    `yaml:"confirm"`
	Steps       []Step                    `yaml:"steps"`
	Screen      *Screen                   `yaml:"screen"`
	Readback    *Readback                 `yaml:"readback"`
	Then        string                    `yaml:"then"`
	Compensate  any                       `yaml:"compensate"`
	// Reads are requests that its steps make, and that pass while they are played.
	Reads []*Rule `yaml:"reads" json:",omitempty"`
	// Reread lists pages that show its write, for an operation with no readback.
	Reread []string `yaml:"reread" json:",omitempty"`
	// Returns are CEL expressions over its readback, by the names that the caller gets them under.
	Returns map[string]string `yaml:"returns" json:",omitempty"`
	// SkipUnchanged is set if it only sets values, so that a form which has them already need not be sent.
	SkipUnchanged bool `yaml:"skip_unchanged" json:",omitempty"`

	name    string
	saved   string // the digest of its terms, if it is kept in the store and not in the policy file
	returns map[string]cel.Program
	schemas map[string]*paramSchema
	matcher matcher
	undo    *undo
	// sensitive is set if its write needs a person, though the policy asks for none.
	sensitive bool
}

// Name returns the operation's key in the policy.
func (o *Operation) Name() string { return o.name }

// Postcondition returns what the readback expects, on one line, or nothing if there is none.
func (o *Operation) Postcondition() string {
	if o.Readback == nil {
		return ""
	}
	return oneLine(o.Readback.Expect)
}

// Unattended reports whether the operation is sent without a person.
func (o *Operation) Unattended() bool { return o.Approval == "none" && !o.sensitive }

func (o *Operation) check(at place, t *Target) {
	if t.Level < Write {
		at.fail("an operation writes, so its target needs level 2 or more")
	}
	o.matcher = parseMatcher(at.key("fields"), parseRoute(t, at.key("request"), o.Request, o), o.Fields, o)
	if o.Level != 0 && (o.Level != Admin || t.Level != Admin || o.Unattended()) {
		at.key("level").fail("an operation's level can only be 4, on a target of level 4 and with a person's approval; it then needs an admin's grant")
	}
	o.schemas = map[string]*paramSchema{}
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		o.schemas[name] = parseSchema(at.key("params").key(name), name, o.Params[name])
	}
	checkSteps(t, at.key("steps"), o.Steps, o)
	o.checkTemplate(at.key("confirm"), o.Confirm)
	if o.Screen != nil {
		o.Screen.check(at.key("screen"), o)
	}
	if o.Readback != nil {
		o.Readback.check(at.key("readback"), t, o)
	}
	if len(o.Files()) > 0 && t.Uploads == "" {
		at.key("fields").fail("a field holds a file, so the target needs uploads: /path/of/a/folder")
	}
	if o.matcher.method == Press && o.Reversible {
		at.key("reversible").fail("no one can tell what a key will do, so it is never reversible")
	}
	o.checkReads(at, t)
	o.checkOutcome(at, t)
	o.checkFollowUps(at, t)
	o.advise(at)
	switch o.Approval = cmp.Or(o.Approval, "person"); {
	case o.Approval == "person":
	case !o.Unattended():
		at.key("approval").fail("approval must be person or none")
	case t.Level < Execute:
		at.key("approval").fail("approval: none needs level 3")
	case !o.Reversible:
		at.key("approval").fail("approval: none needs reversible: true; an irreversible write always needs a person")
	case o.Readback == nil:
		at.key("approval").fail("approval: none needs a readback, or nothing would check the write")
	}
	o.checkSensitivity(at)
}

// advise warns of what would let a wrong write pass as verified.
func (o *Operation) advise(at place) {
	r := o.Readback
	if r == nil {
		if o.Reread == nil {
			at.warn("%s has no readback, so a person must say whether each write worked", o.name)
		}
		return
	}
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		if !r.covers(name) {
			at.key("params").key(name).warn("the readback does not cover %q, so a wrong value could be verified; use params.%[1]s in expect", name)
		}
	}
	if o.Unattended() && r.Require == "" {
		at.key("readback").warn("%s is unattended and has no precondition; add one, such as require: size(before) == 0", o.name)
	}
	switch hasField := slices.ContainsFunc(o.matcher.fields, func(f fieldRule) bool { return f.revision }); {
	case hasField && r.Revision == "":
		at.key("readback").warn("nothing compares the revision field with the source; add one, such as revision: before[0].version")
	case !hasField && r.Revision != "":
		at.key("readback").key("revision").fail("no field is declared as revision")
	}
}

// HasPasswordField reports whether the operation's own form has a password among its fields, as one that adds a user may.
func (o *Operation) HasPasswordField() bool {
	return slices.ContainsFunc(o.matcher.fields, func(f fieldRule) bool { return signs.IsPasswordField(f.name) })
}

// Routes reports whether the change goes where the operation's write goes.
func (o *Operation) Routes(c change.Change) bool { return o.matcher.matches(c) }

// Match returns a drift fault unless the change is this operation with these parameters.
func (o *Operation) Match(c change.Change, params Params) error {
	differences := []fault.Difference{{Kind: fault.OfRequest, Expected: o.Request, Seen: fault.Clip(c.Summary(), 200)}}
	if o.Routes(c) {
		differences = o.matcher.differences(c.Fields, params)
		if !o.matcher.path.holds(c.Path, params) {
			differences = append(differences, fault.Difference{Kind: fault.OfRecord, Expected: params.Fill(o.Request), Seen: c.Method + " " + fault.Clip(c.Path, 200)})
		}
	}
	return fault.Drifted(fault.Clip(c.Summary(), 200)+" is not the declared write of "+o.name, differences...)
}

// MatchRevision returns a drift fault if the page wrote the change against another revision than the source has.
func (o *Operation) MatchRevision(c change.Change, params Params, before []any) error {
	if o.Readback == nil || o.Readback.revision == nil {
		return nil
	}
	current, err := evaluate(o.Readback.revision, o.Readback.Revision, Evidence{Params: params, Before: before, After: before})
	if err != nil {
		return fault.Drifted("the record's revision cannot be read", fault.Difference{Kind: fault.OfRecord, Expected: "one with a revision", Seen: err.Error()})
	}
	var differences []fault.Difference
	fields, _ := o.matcher.group(c.Fields)
	for i, rule := range o.matcher.fields {
		if rule.revision && !carries(fields[i], []any{constant(textOf(current))}) {
			differences = append(differences, fault.Difference{Kind: fault.OfRevision, Expected: fault.Quoted(textOf(current)), Seen: quoteAll(valuesOf(fields[i]))})
		}
	}
	return fault.Drifted("the page is not at the record's present revision", differences...)
}

// Rebind returns the parameters that an approver's edit amounts to, or a fault
// if the edited change is no longer a valid case of the operation.
func (o *Operation) Rebind(original, edited change.Change, params Params) (Params, error) {
	rebound := maps.Clone(params)
	was, _ := o.matcher.group(original.Fields)
	now, _ := o.matcher.group(edited.Fields)
	for i, rule := range o.matcher.fields {
		if rule.revision && !slices.Equal(valuesOf(was[i]), valuesOf(now[i])) {
			return nil, fault.New(fault.InvalidInput, "%q is the record's revision, and cannot be edited", rule.name).Next("Nothing was sent. Leave it as it was.")
		}
		if rule.param == "" || len(now[i]) > 0 && carries(now[i], listOf(params[rule.param])) || slices.Equal(valuesOf(was[i]), valuesOf(now[i])) {
			continue
		}
		byLabel := len(was[i]) > 0 && was[i][0].Option != "" && slices.Contains(listOf(params[rule.param]), any(was[i][0].Option))
		schema := o.schemas[rule.param].Schema()
		kind := schema.Type
		if schema.Items != nil {
			kind = schema.Items.Type
		}
		values := []any{}
		for _, f := range now[i] {
			if byLabel && f.Option == "" {
				return nil, fault.New(fault.InvalidInput, "%q is not the value of an option of %q", fault.Clip(f.Value, 80), f.Name).
					Next("Nothing was sent. Use a value from the field's options.")
			} else if byLabel {
				f.Value = f.Option
			}
			values = append(values, typed(f.Value, kind))
		}
		switch {
		case schema.Type == "array":
			rebound[rule.param] = values
		case len(values) > 0:
			rebound[rule.param] = values[len(values)-1]
		case schema.Type == "boolean": // a checkbox that is off sends nothing
			rebound[rule.param] = false
		case len(was[i]) > 0 && schema.Type == "string":
			rebound[rule.param] = ""
		}
	}
	err := o.Validate(rebound)
	if err == nil {
		err = o.Match(edited, rebound)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "with that edit, %v", err).Next("Nothing was sent. Correct the edit and approve again.")
	}
	return rebound, nil
}
