package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// An Operation is a declared business change.
type Operation struct {
	Description string                    `yaml:"description"`
	Params      map[string]map[string]any `yaml:"params"`
	Request     string                    `yaml:"request"`
	Fields      map[string]any            `yaml:"fields"`
	Reversible  bool                      `yaml:"reversible"`
	Approval    string                    `yaml:"approval"`
	Confirm     string                    `yaml:"confirm"`
	Steps       []Step                    `yaml:"steps"`
	Readback    *Readback                 `yaml:"readback"`

	name    string
	schemas map[string]*jsonschema.Resolved
	matcher matcher
}

// Name returns the operation's key in the policy.
func (o *Operation) Name() string { return o.name }

// Unattended reports whether the operation is sent without a person.
func (o *Operation) Unattended() bool { return o.Approval == "none" }

func (o *Operation) check(at place, t *Target) {
	if t.Level < Write {
		at.fail("an operation writes, so its target needs level 2 or more")
	}
	o.matcher = parseMatcher(at.key("fields"), t.parseRoute(at.key("request"), o.Request, o), o.Fields, o)
	o.schemas = map[string]*jsonschema.Resolved{}
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		o.schemas[name] = parseSchema(at.key("params").key(name), name, o.Params[name])
	}
	t.checkSteps(at.key("steps"), o.Steps, o)
	o.checkTemplate(at.key("confirm"), o.Confirm)
	if o.Readback != nil {
		o.Readback.check(at.key("readback"), t, o)
	}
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
}

// Routes reports whether the change goes where the operation's write goes.
func (o *Operation) Routes(c change.Change) bool { return o.matcher.matches(c) }

// Match returns a drift fault unless the change is this operation with these parameters.
func (o *Operation) Match(c change.Change, params Params) error {
	var differences []string
	if o.Routes(c) {
		for i, part := range segments(c.Path) {
			if i >= len(o.matcher.path) {
				break
			}
			if name, isParam := paramOf(o.matcher.path[i]); isParam && part != textOf(params[name]) {
				differences = append(differences, fmt.Sprintf("the path should have %q but has %q", textOf(params[name]), fault.Clip(part, 80)))
			}
		}
		differences = append(differences, o.matcher.differences(c.Fields, params)...)
	} else {
		differences = []string{"it should be " + o.Request}
	}
	if len(differences) == 0 {
		return nil
	}
	if len(differences) > 30 {
		differences = append(differences[:30], "and more")
	}
	return fault.New(fault.Drift, "%s is not the declared write of %s: %s", fault.Clip(c.Summary(), 200), o.name, strings.Join(differences, "; ")).
		Next("Nothing was sent. If you entered a wrong value, prepare the operation again. If the page has changed, its policy needs mending.")
}

// Rebind returns the parameters that an approver's edit amounts to, or a fault
// if the edited change is no longer a valid case of the operation.
func (o *Operation) Rebind(original, edited change.Change, params Params) (Params, error) {
	rebound := maps.Clone(params)
	was, _ := o.matcher.group(original.Fields)
	now, _ := o.matcher.group(edited.Fields)
	for i, rule := range o.matcher.fields {
		if rule.param == "" || len(now[i]) > 0 && carries(now[i], listOf(params[rule.param])) || len(now[i])+len(was[i]) == 0 {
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
