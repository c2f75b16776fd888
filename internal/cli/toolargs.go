package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/pflag"

	"interlock/internal/fault"
)

// arguments are a JSON object that is being put together from a command line.
type arguments map[string]any

// flagsFor makes a flag of each member of a schema, and returns what the flags will fill.
func flagsFor(flags *pflag.FlagSet, schema *jsonschema.Schema) arguments {
	args := arguments{}
	for _, name := range schema.PropertyOrder {
		member := schema.Properties[name]
		usage := strings.TrimSuffix(member.Description, "; may be left out on stdio")
		flag := flags.VarPF(argumentFlag{args, name, member}, strings.ReplaceAll(name, "_", "-"), "", usage)
		if member.Type == "boolean" {
			flag.NoOptDefVal = "true"
		}
	}
	return args
}

type argumentFlag struct {
	into   arguments
	name   string
	schema *jsonschema.Schema
}

func (f argumentFlag) String() string        { return "" }
func (f argumentFlag) Set(text string) error { return f.into.set(f.name, f.schema, text) }

func (f argumentFlag) Type() string {
	return cmp.Or(map[string]string{"boolean": "bool", "object": "JSON", "array": "JSON"}[f.schema.Type], f.schema.Type)
}

// set takes text as it is, adds one item to a list of texts, and reads anything else as JSON.
func (a arguments) set(name string, schema *jsonschema.Schema, text string) error {
	switch {
	case schema.Type == "string":
		a[name] = text
	case schema.Type == "array" && schema.Items.Type == "string":
		list, _ := a[name].([]string)
		a[name] = append(list, text)
	case json.Valid([]byte(text)):
		a[name] = json.RawMessage(text)
	default:
		return fmt.Errorf("%s must be a JSON %s", name, schema.Type)
	}
	return nil
}

// actionsFrom reads words such as `fill ref=e1 text=3 click ref=e2`: one with no = begins an action.
func actionsFrom(words []string, schema *jsonschema.Schema) (actions []arguments, err error) {
	const hint = "Nothing was done. Write each action as its kind and then NAME=VALUE, as in: fill ref=e1 text='Two words' click ref=e2"
	for _, word := range words {
		name, value, isMember := strings.Cut(word, "=")
		switch member := schema.Properties[name]; {
		case !isMember && slices.Contains(schema.Properties["kind"].Enum, any(word)):
			actions = append(actions, arguments{"kind": word})
		case !isMember || len(actions) == 0:
			err = fmt.Errorf("%q is not a kind of action", fault.Clip(word, 40))
		case member == nil || name == "kind":
			err = fmt.Errorf("no action has a member %q", fault.Clip(name, 40))
		case member.Type != "array" && actions[len(actions)-1][name] != nil:
			err = fmt.Errorf("%s is given twice in one action", name)
		default:
			err = actions[len(actions)-1].set(name, member, value)
		}
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%v", err).Next(hint)
		}
	}
	return actions, nil
}
