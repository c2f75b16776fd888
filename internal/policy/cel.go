package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

// Evidence holds the variables of an operation's expressions.
type Evidence struct {
	Params                        Params
	Before, After, Added, Changed []any
}

const costLimit = 10_000_000

var overEvidence = sync.OnceValues(func() (*cel.Env, error) {
	rows := cel.ListType(cel.DynType)
	return cel.NewEnv(ext.Strings(), cel.Variable("params", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("before", rows), cel.Variable("after", rows), cel.Variable("added", rows), cel.Variable("changed", rows))
})

var paramUse = regexp.MustCompile(`(?:^|[^.\w])params(?:\.(\w+)\b(\(?)|\[["'](\w+)["']\])`)

func paramsIn(expression string) (names []string) {
	for _, used := range paramUse.FindAllStringSubmatch(expression, -1) {
		if used[2] == "" { // not a method
			names = append(names, used[1]+used[3])
		}
	}
	return names
}

// expression compiles CEL over Evidence. With a nil kind, it may be of any type.
func (o *Operation) expression(at place, text string, kind *cel.Type) cel.Program {
	if text == "" {
		return nil
	}
	for _, name := range paramsIn(text) {
		o.checkKnown(at, "{"+name+"}")
	}
	return compile(at, overEvidence, "params, before, after, added and changed", text, kind)
}

func compile(at place, environment func() (*cel.Env, error), variables, text string, kind *cel.Type) cel.Program {
	env, err := environment()
	if err != nil {
		at.fail("%v", err)
		return nil
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		at.fail("this is not a CEL expression over %s: %s", variables, issues.Errors()[0].Message)
		return nil
	}
	if got := checked.OutputType(); kind != nil && !got.IsExactType(kind) && !got.IsExactType(cel.DynType) {
		at.fail("this must be true or false, but is of type %s", got)
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit))
	if err != nil {
		at.fail("%v", err)
	}
	return program
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func evaluate(program cel.Program, text string, e Evidence) (any, error) {
	result, _, err := program.Eval(map[string]any{
		"params": forCEL(map[string]any(e.Params)), "before": forCEL(e.Before), "after": forCEL(e.After),
		"added": forCEL(e.Added), "changed": forCEL(e.Changed),
	})
	if err == nil {
		return result.Value(), nil
	}
	if len(e.After) > 0 { // the usual cause is a missing rows
		record, _ := e.After[0].(map[string]any)
		err = fmt.Errorf("%w (a record has the keys %.200q)", err, slices.Sorted(maps.Keys(record)))
	}
	return nil, fmt.Errorf("%s could not be evaluated: %w", oneLine(text), err)
}

func holds(program cel.Program, text string, e Evidence) error {
	result, err := evaluate(program, text, e)
	if err == nil && result != true {
		return errors.New(oneLine(text) + " is false")
	}
	return err
}

// forCEL makes whole numbers ints, since CEL does no arithmetic across types.
func forCEL(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		n, _ := v.Float64()
		return forCEL(n)
	case float64:
		if v == math.Trunc(v) && !isInexact(v) {
			return int64(v)
		}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = forCEL(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, item := range v {
			object[key] = forCEL(item)
		}
		return object
	}
	return value
}
