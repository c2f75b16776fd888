package policy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"

	"interlock/internal/fault"
)

// ErrAlreadySo ends an operation whose record has its values before anything is sent.
var ErrAlreadySo = fault.New(fault.AlreadySo, "Already so: the record has these values, and nothing was sent.").Next("There is nothing more to do.")

// checkOutcome checks the keys that say how an operation's result is found and told.
func (o *Operation) checkOutcome(at place, t *Target) {
	if o.Reread != nil && (o.Readback != nil || t.Surface != Browser) {
		at.key("reread").fail("reread is for an operation in a browser that has no readback")
	}
	for i, address := range o.Reread {
		o.checkTemplate(at.key("reread").index(i), address)
		checkAddress(t, at.key("reread").index(i), address)
	}
	if o.Returns != nil && o.Readback == nil {
		at.key("returns").fail("returns needs a readback to take its values from")
	}
	o.returns = map[string]cel.Program{}
	for name, expression := range o.Returns {
		at.key("returns").required(name, expression, "a CEL expression such as added[0].id")
		o.returns[name] = o.expression(at.key("returns").key(name), expression, nil)
	}
}

// Returned works out what a verified write gives its caller. It leaves out a value whose CEL fails.
func (o *Operation) Returned(e Evidence) map[string]any {
	if len(o.returns) == 0 {
		return nil
	}
	values := map[string]any{}
	for name, program := range o.returns {
		if value, err := evaluate(program, o.Returns[name], e); err == nil {
			if _, err := json.Marshal(value); err == nil {
				values[name] = value
			}
		}
	}
	return values
}

// covers reports whether a wrong value of a parameter would show in the readback.
func (r *Readback) covers(name string) bool {
	checked := paramsIn(r.Expect)
	return slices.Contains(checked, name) || slices.Contains(checked, name+DigestSuffix) || r.selects(name)
}

func (r *Readback) selects(name string) bool { return strings.Contains(r.selection(), "{"+name+"}") }

// IsAlreadySo reports whether an update could never be verified, since its records have every value that it would give them.
func (o *Operation) IsAlreadySo(params Params, before []any) bool {
	r, names := o.Readback, slices.Collect(maps.Keys(o.Params))
	setsValue := slices.ContainsFunc(names, func(name string) bool { return !r.selects(name) })
	if !setsValue || slices.ContainsFunc(names, func(name string) bool { return !r.covers(name) }) {
		return false
	}
	unchanged := Evidence{Params: params, Before: before, After: before}
	changed := Evidence{Params: params, Before: before, After: before, Changed: before}
	return r.Expected(unchanged) != nil && r.Expected(changed) == nil
}

// Sets reports whether a step enters a value, unlike one that only searches for its record.
func (o *Operation) Sets(s Step) bool {
	return slices.ContainsFunc(s.Enters(), func(name string) bool { return !strings.Contains(cmp.Or(o.Screen, &Screen{}).Subject, "{"+name+"}") })
}
