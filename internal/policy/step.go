package policy

import (
	"slices"
	"strings"
)

// A Step is an action that names its element by role and name, or by where it is.
type Step struct {
	Kind    string   `yaml:"kind"`
	URL     string   `yaml:"url"`
	App     string   `yaml:"app" json:",omitempty"`
	Role    string   `yaml:"role"`
	Name    string   `yaml:"name"`
	Text    string   `yaml:"text"`
	Secret  string   `yaml:"secret"`
	TOTP    string   `yaml:"totp"`
	Request string   `yaml:"request"` // the one that may carry the secret
	Field   string   `yaml:"field"`   // and the one field in it
	Key     string   `yaml:"key"`
	Values  []string `yaml:"values"`
	Paths   []string `yaml:"paths"`
	Checked any      `yaml:"checked"`
	Count   int      `yaml:"count" json:",omitempty"`
	Seconds float64  `yaml:"seconds" json:",omitempty"`
	// HTMLName, Row and Under narrow the elements of its role. Place only settles a tie.
	HTMLName string `yaml:"html_name" json:",omitempty"`
	Row      string `yaml:"row" json:",omitempty"`
	Cell     int    `yaml:"cell" json:",omitempty"` // which of the row's, from 1
	Under    string `yaml:"under" json:",omitempty"`
	Place    string `yaml:"place" json:",omitempty"`

	route route // of Request
}

// SaysWhere reports whether the step names its element by more than role and name. It may then leave the name out.
func (s Step) SaysWhere() bool { return s.HTMLName+s.Row+s.Under+s.Place != "" }

// entered returns the text that holds what the step puts into its element.
func (s Step) entered() string {
	checked, _ := s.Checked.(string)
	return strings.Join(slices.Concat([]string{s.Text, checked}, s.Values, s.Paths), " ")
}

// Enters returns the parameters that the step puts into its element.
func (s Step) Enters() []string { return placeholdersIn(s.entered()) }

// Skipped reports whether the step would enter a parameter that was not given.
func (s Step) Skipped(params Params) bool {
	return slices.ContainsFunc(s.Enters(), func(name string) bool { return params[name] == nil })
}

// checkSteps checks an operation's steps or, with a nil op, a login's.
func checkSteps(t *Target, steps place, list []Step, op *Operation) {
	for i, s := range list {
		at := steps.index(i)
		if kinds := surfaces[t.Surface].kinds; actionLevels[s.Kind] > Observe && !slices.Contains(kinds, s.Kind) {
			at.key("kind").fail("a %s has no action %s", t.Surface, s.Kind)
			continue
		}
		switch s.Kind {
		case "launch":
			if t.Apps[s.App] == nil {
				at.key("app").fail("app must name one of the apps")
			}
		case "type":
		case "navigate":
			at.required("url", s.URL, "where to go")
			checkAddress(t, at.key("url"), s.URL)
		case "press":
			at.required("key", s.Key, "such as Enter")
		case "wait":
			if s.Seconds < 0 || s.Seconds > 30 {
				at.key("seconds").fail("seconds must be at most 30")
			} else if s.Seconds == 0 {
				at.required("text", s.Text, "what to wait for")
			}
		case "click", "hover", "fill", "select", "check", "upload":
			if !IsStepRole(s.Role) {
				at.key("role").fail("role must be as a view prints it: one of %s", strings.Join(stepRoles, ", "))
			}
			if at.key("name").node == nil && !s.SaysWhere() {
				at.fail("name is required: the element's name, as a view prints it; one with none takes html_name, row or under")
			}
		default:
			at.key("kind").fail("kind must be navigate, launch, click, hover, fill, type, select, check, upload, press or wait")
		}
		switch {
		case !op.givesBoolean(s.Checked):
			at.key("checked").fail(`checked must be true, false, or a boolean parameter as in "{urgent}"`)
		case s.Count != 0 && (s.Kind != "click" || s.Count < 1 || s.Count > 3):
			at.key("count").fail("count is for a click, and is 1 to 3")
		case s.Cell < 0 || s.Cell > 0 && s.Row == "":
			at.key("cell").fail("cell goes with row, and counts from 1")
		case s.Kind == "select" && len(s.Values) == 0:
			at.fail("a select step needs values")
		case s.Kind == "upload" && (len(s.Paths) == 0 || op == nil || t.Uploads == ""):
			at.fail("an upload step belongs in an operation, and needs paths and the target's uploads folder")
		case (s.Kind == "fill" || s.Kind == "type") && (at.key("text").node == nil) == (s.SecretSource() == "") || s.Secret != "" && s.TOTP != "":
			at.fail("a %s step needs one of text, secret and totp", s.Kind)
		case s.SecretSource() != "" && (op != nil || s.Kind != secretStep(t)):
			at.key("secret").fail("a secret belongs only in a %s step of the login", secretStep(t))
		case s.Secret != "":
			checkSecret(at.key("secret"), s.Secret)
		case s.TOTP != "":
			checkSecret(at.key("totp"), s.TOTP)
		case s.Request != "" || s.Field != "":
			at.fail("request and field belong only in a step with a secret or totp")
		}
		// The decoder would turn 007 into 7.
		if typed, ok := at.key("text").value().(interface{ GetValue() any }); ok {
			list[i].Text, _ = at.key("text").text(typed.GetValue())
		}
		if op != nil {
			op.checkTemplate(at, strings.Join([]string{s.URL, s.Name, s.Row, s.Under}, " "))
			op.checkKnown(at, s.entered())
		}
	}
}

// secretStep is the kind of step that takes a secret. A page is filled with a placeholder; a program can only be typed the real thing.
func secretStep(t *Target) string {
	if t.Surface == Browser {
		return "fill"
	}
	return "type"
}

var stepRoles = strings.Fields("button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton " +
	"tab menuitem menuitemcheckbox menuitemradio treeitem generic row cell gridcell columnheader rowheader listitem heading img")

// IsStepRole reports whether a step can name an element of this role.
func IsStepRole(role string) bool { return slices.Contains(stepRoles, role) }

// givesBoolean reports whether a step's checked is absent, a boolean, or a parameter that is one. O may be nil.
func (o *Operation) givesBoolean(checked any) bool {
	text, isText := checked.(string)
	if name, isParam := paramOf(text); isText {
		return isParam && o != nil && o.Params[name]["type"] == "boolean"
	}
	_, isBoolean := checked.(bool)
	return isBoolean || checked == nil
}

// InOrder sorts the names of parameters as the steps first use them.
func (o *Operation) InOrder(names []string) []string {
	first := func(name string) int {
		return slices.IndexFunc(append(slices.Clip(o.Steps), Step{Text: "{" + name + "}"}), func(s Step) bool {
			return strings.Contains(s.URL+s.Name+s.Row+s.entered(), "{"+name+"}")
		})
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return first(a) - first(b) })
}
