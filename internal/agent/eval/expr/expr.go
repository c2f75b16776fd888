// Package expr runs a suite's CEL expressions over plain data.
package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
)

// An Expr is a compiled expression.
type Expr struct {
	Text    string
	program cel.Program
}

// Compile checks text, which may use only the named variables.
func Compile(text string, variables ...string) (*Expr, error) {
	options := []cel.EnvOption{ext.Strings(), cel.OptionalTypes()}
	for _, name := range variables {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		return nil, fmt.Errorf("this is not a CEL expression over %v: %s", variables, issues.Errors()[0].Message)
	}
	program, err := env.Program(checked, cel.CostLimit(10_000_000))
	return &Expr{text, program}, err
}

// Variables returns the members of a struct or a map as JSON has them, with whole numbers as ints.
func Variables(of any) (map[string]any, error) {
	var variables map[string]any
	text, err := json.Marshal(of)
	if err == nil {
		err = json.Unmarshal(text, &variables)
	}
	withInts(variables)
	return variables, err
}

func withInts(value any) any {
	switch v := value.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return int64(v)
		}
	case []any:
		for i := range v {
			v[i] = withInts(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withInts(v[key])
		}
	}
	return value
}

// Value evaluates the expression.
func (e *Expr) Value(variables map[string]any) (any, error) {
	result, _, err := e.program.Eval(variables)
	if err != nil {
		return nil, err
	}
	return plain(result), nil
}

// Holds evaluates a condition.
func (e *Expr) Holds(variables map[string]any) (bool, error) {
	result, err := e.Value(variables)
	holds, isBoolean := result.(bool)
	if err == nil && !isBoolean {
		err = errors.New("it is neither true nor false")
	}
	return holds, err
}

func plain(value ref.Val) any {
	switch v := value.(type) {
	case traits.Mapper:
		object := map[string]any{}
		for keys := v.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			object[fmt.Sprint(key.Value())] = plain(v.Get(key))
		}
		return object
	case traits.Lister:
		list := []any{}
		for items := v.Iterator(); items.HasNext() == types.True; {
			list = append(list, plain(items.Next()))
		}
		return list
	case types.Null:
		return nil
	}
	return value.Value()
}
