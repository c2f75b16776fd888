package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

// An Example is a request or an action to judge and, in a policy, what it should get.
type Example struct {
	Request    string         `yaml:"request"`
	Fields     map[string]any `yaml:"fields"`
	Background bool           `yaml:"background"`

	Action string `yaml:"action"`
	Role   string `yaml:"role"`
	Name   string `yaml:"name"`
	Text   string `yaml:"text"`
	Key    string `yaml:"key"`
	URL    string `yaml:"url"`
	Page   string `yaml:"page"`

	Actor string `yaml:"actor"`
	User  string `yaml:"user"`

	Expect string `yaml:"expect"`
	Rule   string `yaml:"rule"`
}

// An Explanation is what an example gets, and why.
type Explanation struct {
	// Verdict is pass, hold, drop or deny for a request, and allow or deny for an action.
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Class   string `json:"class,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

var requestLine = regexp.MustCompile(`^\s*([A-Za-z]+)\s+(\S+)\s*$`)

// Explain decides an example with the same code that decides real requests and actions.
func (t *Target) Explain(e Example) (Explanation, error) {
	t = t.For(Who{e.Actor, e.User}, t.Level)
	switch {
	case (e.Request == "") == (e.Action == ""):
		return Explanation{}, errors.New("give either a request, such as POST /orders, or an action, such as click")
	case e.Request != "":
		return t.explainRequest(e)
	case !slices.Contains(ActionKinds(), e.Action):
		return Explanation{}, fmt.Errorf("the action must be one of %s", strings.Join(ActionKinds(), ", "))
	}
	act := Act{Kind: e.Action, Role: e.Role, Name: e.Name, Text: e.Text, Key: e.Key, Credential: strings.EqualFold(e.Name, "password")}
	act.Page, _ = wire.Resolve(t.Base(), e.Page) // a rule that needs it then finds none
	if e.URL != "" {
		act.URL, _ = wire.Resolve(t.Base(), e.URL)
	}
	d := t.DecideAct(act)
	if d.Fault != nil {
		return Explanation{Verdict: Deny.String(), Rule: d.Rule, Class: d.Class, Detail: d.Fault.Notice().Message}, nil //nolint:nilerr // a refusal is the explanation
	}
	if e.Action == "navigate" {
		if page, err := t.explainRequest(Example{Request: "GET " + e.URL}); err != nil || page.Verdict == Deny.String() {
			return page, err
		}
	}
	return Explanation{Verdict: "allow", Rule: d.Rule, Class: d.Class}, nil
}

func (t *Target) explainRequest(e Example) (Explanation, error) {
	r, err := t.requestOf(e)
	if err != nil {
		return Explanation{}, err
	}
	c := r.Change()
	d := t.Decide(r, c, Situation{Acting: !e.Background})
	x := Explanation{Verdict: d.Verdict.String(), Rule: d.Rule}
	switch {
	case d.Fault != nil:
		x.Detail = d.Fault.Notice().Message
	case d.Verdict == Hold && len(t.Operations) == 0:
		x.Detail = "A person must approve it."
	case d.Verdict == Hold:
		return t.explainDeclared(c, x), nil
	}
	return x, nil
}

// explainDeclared looks for the operation that, with some parameters, makes the held write.
func (t *Target) explainDeclared(c change.Change, x Explanation) Explanation {
	refusal := Explanation{Verdict: Deny.String(), Rule: "operations", Detail: "It is the write of no declared operation."}
	for _, name := range slices.Sorted(maps.Keys(t.Operations)) {
		op := t.Operations[name]
		if !op.Routes(c) {
			continue
		}
		if err := op.admitsSome(c); err != nil {
			refusal.Detail = err.Error()
			continue
		}
		x.Rule, x.Detail = "operations."+name, "Once that is prepared, a person must approve it."
		if op.Unattended() && SensitivityOf(c) == "" {
			x.Detail = "Once that is prepared, it is sent with no person."
		}
		return x
	}
	return refusal
}

// admitsSome returns nil if the change is the operation's write for the parameters that it carries.
func (o *Operation) admitsSome(c change.Change) error {
	params := Params{}
	for i, part := range segments(c.Path) {
		if name, isParam := paramOf(o.matcher.path[min(i, len(o.matcher.path)-1)]); isParam {
			params[name] = part
		}
	}
	fields, _ := o.matcher.group(c.Fields)
	for i, rule := range o.matcher.fields {
		switch kind, _ := o.Params[rule.param]["type"].(string); {
		case rule.param == "":
		case kind == "array":
			params[rule.param] = valuesOf(fields[i])
		case len(fields[i]) > 0:
			params[rule.param] = typed(fields[i][len(fields[i])-1].Value, kind)
			if err := o.schemas[rule.param].Validate(params[rule.param]); err != nil && kind != "string" { // a string may be an option's label
				return fmt.Errorf("%q does not fit the parameter %s: %w", rule.name, rule.param, err)
			}
		case kind == "boolean":
			params[rule.param] = false
		}
	}
	return o.Match(c, params)
}

// requestOf makes the request that a form with these fields would.
func (t *Target) requestOf(e Example) (r wire.Request, err error) {
	parts := requestLine.FindStringSubmatch(e.Request)
	if parts == nil {
		return r, fmt.Errorf("%q must be a method and an address, as in POST /orders", e.Request)
	}
	if r.URL, err = wire.Locate(t.Base(), parts[2]); err != nil {
		return r, fmt.Errorf("%q cannot be requested: %w", parts[2], err)
	}
	r.Method, r.Header = strings.ToUpper(parts[1]), http.Header{"Sec-Fetch-Mode": {"navigate"}}
	if e.Background {
		r.Header.Set("Sec-Fetch-Mode", "cors")
	}
	form := url.Values{}
	for name, values := range e.Fields {
		for _, value := range listOf(values) {
			if header, isHeader := strings.CutPrefix(name, headerPrefix); isHeader {
				r.Header.Add(header, textOf(value))
			} else {
				form.Add(name, textOf(value))
			}
		}
	}
	switch {
	case !r.IsSafeMethod():
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Body = []byte(form.Encode())
	case len(form) > 0:
		r.URL.Query = cmp.Or(r.URL.Query, "?") + "&" + form.Encode()
	}
	return r, nil
}

func checkExamples(t *Target, examples place) {
	for i, e := range t.Examples {
		at := examples.index(i)
		if e == nil || !slices.Contains(append([]string{"allow"}, verdictNames...), e.Expect) {
			at.fail("an example needs expect: pass, hold, drop or deny for a request, and allow or deny for an action")
			continue
		}
		for name, value := range e.Fields { // the decoder would turn 007 into 7
			if text, isScalar := at.key("fields").key(name).text(value); isScalar {
				e.Fields[name] = text
			}
		}
		if got, err := t.Explain(*e); err != nil {
			at.fail("%v", err)
		} else if got.Verdict != e.Expect || e.Rule != "" && e.Rule != got.Rule {
			at.fail("%s", strings.TrimSpace(fmt.Sprintf("this example gets %s, by rule %s. %s", got.Verdict, got.Rule, got.Detail)))
		}
	}
}
