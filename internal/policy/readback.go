package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

// A Readback says how the system of record shows that an operation happened.
type Readback struct {
	Records `yaml:",inline"`
	Key     string `yaml:"key"`
	Require string `yaml:"require"`
	Expect  string `yaml:"expect"`
	Within  string `yaml:"within"`

	require, expect cel.Program
	within          time.Duration
}

// Evidence is what a condition can speak of.
type Evidence struct {
	Params                        Params
	Before, After, Added, Changed []any
}

var paramUse = regexp.MustCompile(`(?:^|[^.\w])params\.(\w+)(?:$|[^\w(])`)

var conditions = sync.OnceValues(func() (*cel.Env, error) {
	rows := cel.ListType(cel.DynType)
	return cel.NewEnv(ext.Strings(), cel.Variable("params", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("before", rows), cel.Variable("after", rows), cel.Variable("added", rows), cel.Variable("changed", rows))
})

func (r *Readback) check(at place, t *Target, op *Operation) {
	r.Records.check(at, t, op)
	r.Key = cmp.Or(r.Key, "id")
	for key, condition := range map[string]string{"require": r.Require, "expect": r.Expect} {
		for _, used := range paramUse.FindAllStringSubmatch(condition, -1) {
			op.checkTemplate(at.key(key), "{"+used[1]+"}")
		}
	}
	if r.Require != "" {
		r.require = compile(at.key("require"), r.Require)
	}
	if at.required("expect", r.Expect, "a CEL condition such as size(added) == 1"); r.Expect != "" {
		r.expect = compile(at.key("expect"), r.Expect)
	}
	var err error
	if r.within, err = time.ParseDuration(cmp.Or(r.Within, "10s")); err != nil || r.within <= 0 || r.within > 24*time.Hour {
		at.key("within").fail("within must be a time of at most a day, such as 10s or 5m")
	}
}

func compile(at place, expression string) cel.Program {
	env, err := conditions()
	if err != nil {
		at.fail("%v", err)
		return nil
	}
	checked, issues := env.Compile(expression)
	if issues.Err() != nil {
		at.fail("this is not a CEL condition over params, before, after, added and changed: %s", issues.Errors()[0].Message)
		return nil
	}
	if kind := checked.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		at.fail("this must be true or false, but is of type %s", kind)
	}
	program, err := env.Program(checked, cel.CostLimit(10_000_000))
	if err != nil {
		at.fail("%v", err)
	}
	return program
}

// Patience is how long a mismatch is retried.
func (r *Readback) Patience() time.Duration { return r.within }

// Required returns nil if the precondition holds of the records before the send.
func (r *Readback) Required(params Params, before []any) error {
	if r.require == nil {
		return nil
	}
	return holds(r.require, r.Require, Evidence{Params: params, Before: before, After: before})
}

// Expected returns nil if the postcondition holds.
func (r *Readback) Expected(e Evidence) error { return holds(r.expect, r.Expect, e) }

func holds(program cel.Program, text string, e Evidence) error {
	result, _, err := program.Eval(map[string]any{
		"params": forCEL(map[string]any(e.Params)), "before": forCEL(e.Before), "after": forCEL(e.After),
		"added": forCEL(e.Added), "changed": forCEL(e.Changed),
	})
	text = strings.Join(strings.Fields(text), " ")
	if err != nil {
		if len(e.After) > 0 { // the usual cause is a missing rows
			record, _ := e.After[0].(map[string]any)
			err = fmt.Errorf("%w (a record has the keys %.200q)", err, slices.Sorted(maps.Keys(record)))
		}
		return fmt.Errorf("%s could not be evaluated: %w", text, err)
	}
	if result.Value() != true {
		return errors.New(text + " is false")
	}
	return nil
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
