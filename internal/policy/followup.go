package policy

import (
	"maps"
	"slices"

	"cel.dev/cel-go/cel"
)

// An undo is an operation that reverses another.
type undo struct {
	operation string
	params    map[string]cel.Program // those that are not the first operation's own
}

// checkFollowUps checks the operations that follow o, and that undo it.
func (o *Operation) checkFollowUps(at place, t *Target) {
	if o.Then != "" && t.Operations[o.Then] == nil {
		at.key("then").fail("%q is not an operation of this target", o.Then)
	} else if chain := t.Chain(o); chain[len(chain)-1].Then == o.name {
		at.key("then").fail("these operations follow each other in a circle")
	}
	if o.Compensate == nil {
		return
	}
	at = at.key("compensate")
	spec, isMapping := o.Compensate.(map[string]any)
	if !isMapping {
		spec = map[string]any{"operation": o.Compensate}
	}
	name, _ := spec["operation"].(string)
	given, hasParams := spec["params"].(map[string]any)
	other := t.Operations[name]
	switch {
	case len(spec) > 2 || len(spec) == 2 && !hasParams || name == "":
		at.fail("compensate is an operation's name, or {operation: NAME, params: {NAME: CEL}}")
		return
	case other == nil || other == o:
		at.fail("%q is not another operation of this target", name)
		return
	case other.Readback == nil:
		at.fail("%s needs a readback, or nothing would show that the change was undone", name)
	}
	o.undo = &undo{operation: name, params: map[string]cel.Program{}}
	for param, expression := range given {
		text, _ := expression.(string)
		if other.Params[param] == nil || text == "" {
			at.key("params").key(param).fail("this must be a parameter of %s, given as CEL, such as added[0].id", name)
			continue
		}
		o.undo.params[param] = o.expression(at.key("params").key(param), text, nil)
	}
}

// Chain returns an operation and those that follow it, in order.
func (t *Target) Chain(o *Operation) (chain []*Operation) {
	for ; o != nil && !slices.Contains(chain, o); o = t.Operations[o.Then] {
		chain = append(chain, o)
	}
	return chain
}

// Related reports whether one session may carry out both operations: they are
// one, or are linked by then and compensate.
func (t *Target) Related(a, b string) bool {
	family := []string{a}
	for i := 0; i < len(family); i++ {
		for name, o := range t.Operations {
			member := t.Operations[family[i]]
			if linked := o.leadsTo(family[i]) || member.leadsTo(name); linked && !slices.Contains(family, name) {
				family = append(family, name)
			}
		}
	}
	return slices.Contains(family, b)
}

func (o *Operation) leadsTo(name string) bool { return o.Then == name || o.UndoneBy() == name }

// UndoneBy names the operation that compensates for this one, if any.
func (o *Operation) UndoneBy() string {
	if o.undo == nil {
		return ""
	}
	return o.undo.operation
}

// Compensates reports whether o undoes some operation.
func (t *Target) Compensates(o *Operation) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.Operations)), func(other *Operation) bool { return other.UndoneBy() == o.name })
}

// UndoParams returns the compensation's parameters, as far as what o did fixes them.
func (t *Target) UndoParams(o *Operation, e Evidence) Params {
	params := Params{}
	for name, schema := range t.Operations[o.UndoneBy()].Params {
		value, known := e.Params[name]
		if program := o.undo.params[name]; program != nil {
			result, err := evaluate(program, name, e)
			kind, _ := schema["type"].(string)
			value, known = typed(textOf(result), kind), err == nil
		}
		if known {
			params[name] = value
		}
	}
	return params
}
