package policy

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// A DenyRule refuses the requests, or the actions, of which its condition is true or cannot be evaluated.
type DenyRule struct {
	Name    string `yaml:"name"`
	Request string `yaml:"request"`
	Action  string `yaml:"action"`

	program cel.Program
}

func overSubject(subject string) func() (*cel.Env, error) {
	return sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(ext.Strings(), cel.Variable(subject, cel.MapType(cel.StringType, cel.DynType)),
			cel.Variable("actor", cel.MapType(cel.StringType, cel.StringType)), cel.Variable("now", cel.TimestampType))
	})
}

var overRequest, overAction = overSubject("request"), overSubject("action")

func (r *DenyRule) check(at place, i int) {
	switch {
	case r == nil || (r.Request == "") == (r.Action == ""):
		at.fail(`a deny rule has either request or action, as a CEL condition such as request: request.path.startsWith("/admin")`)
		return
	case r.Request != "":
		r.program = compile(at.key("request"), overRequest, "request, actor and now", r.Request, cel.BoolType)
	default:
		r.program = compile(at.key("action"), overAction, "action, actor and now", r.Action, cel.BoolType)
	}
	r.Name = cmp.Or(r.Name, fmt.Sprintf("deny[%d]", i))
}

// denies returns the first rule that refuses the subject, which is described only if some rule asks.
func (t *Target) denies(subject, what string, describe func() map[string]any) (string, *fault.Error) {
	var variables map[string]any
	for _, rule := range t.Deny {
		if (rule.Request != "") != (subject == "request") {
			continue
		}
		if variables == nil {
			who := cmp.Or(t.session, &narrowing{}).who
			variables = map[string]any{subject: describe(), "actor": map[string]string{"name": who.Name, "user": who.User}, "now": time.Now()}
		}
		result, _, err := rule.program.Eval(variables)
		switch {
		case err != nil: // its text is left out, since it may quote a masked value
			return rule.Name, fault.New(fault.Prohibited, "rule %s could not be evaluated for %s, and so denies it", rule.Name, what).
				Next("The policy needs mending: a rule should test that a field is there before it reads it.")
		case result.Value() != false:
			return rule.Name, fault.New(fault.Prohibited, "rule %s denies %s", rule.Name, what).Next("Only a change of policy would admit it.")
		}
	}
	return "", nil
}

// Forbids returns the rule that refuses a request whatever else admits it, and why. An approver's edit is judged by it too.
func (t *Target) Forbids(c change.Change, writes bool) (rule string, refusal *fault.Error) {
	if rule, refusal = t.prohibitedRequest(c, writes); refusal != nil {
		return rule, refusal
	}
	return t.deniesRequest(c, writes)
}

func (t *Target) deniesRequest(c change.Change, writes bool) (rule string, refusal *fault.Error) {
	if len(t.Deny) == 0 {
		return "", nil
	}
	return t.denies("request", fault.Clip(c.Summary(), 200), func() map[string]any {
		fields := map[string][]string{}
		for _, f := range c.Fields {
			fields[qualified(f)] = append(fields[qualified(f)], f.Value)
		}
		return map[string]any{
			"method": cmp.Or(c.Override, c.Method), "origin": looseOrigin(c.Origin), "path": "/" + strings.Join(looseParts(c.Path), "/"), "fields": fields, "write": writes,
		}
	})
}
