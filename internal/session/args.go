package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
)

// dropFillers undoes what a model does that gives every option a value: a point of 0, 0 beside a ref, or where no point is meant.
func dropFillers(actions []api.Action) {
	isOrigin := func(x, y *float64) bool { return (x == nil || *x == 0) && (y == nil || *y == 0) }
	for i := range actions {
		a := &actions[i]
		needsPoint := a.Kind == "click" || a.Kind == "hover" || a.Kind == "drag"
		if a.Ref != "" || !needsPoint && isOrigin(a.X, a.Y) {
			a.X, a.Y = nil, nil
		}
		if a.To != "" || a.Kind != "drag" {
			a.ToX, a.ToY = nil, nil
		}
	}
}

var jsonKinds = map[reflect.Kind]string{
	reflect.Slice: "a list", reflect.String: "a string", reflect.Bool: "true or false", reflect.Struct: "an object", reflect.Map: "an object",
}

// Decode reads a call's arguments strictly, with faults in plain words.
func Decode(raw json.RawMessage, into any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], "the whole")
		return errors.New(field + " must be " + cmp.Or(jsonKinds[wrong.Type.Kind()], "a number") + ", not a JSON " + wrong.Value)
	} else if err != nil {
		return errors.New(fault.Clip(strings.TrimPrefix(err.Error(), "json: "), 200))
	}
	return nil
}
