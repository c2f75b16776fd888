package teach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A Section is one part of what an operation does, in plain words.
type Section struct {
	Title   string
	Ordered bool
	Lines   []string
}

// Lines returns sections as one text, for comparing two versions.
func Lines(sections []Section) string {
	var text strings.Builder
	for _, s := range sections {
		text.WriteString(s.Title + "\n  " + strings.Join(s.Lines, "\n  ") + "\n")
	}
	return text.String()
}

func inWords(op *policy.Operation) []Section {
	params, steps := Section{Title: "It takes"}, Section{Title: "It does", Ordered: true}
	for _, name := range op.InOrder(slices.Sorted(maps.Keys(op.Params))) {
		params.Lines = append(params.Lines, paramInWords(op, name))
	}
	for _, s := range op.Steps {
		steps.Lines = append(steps.Lines, stepInWords(s))
	}
	if op.Confirm != "" {
		steps.Lines = append(steps.Lines, "Answer yes to "+quoted(op.Confirm))
	}
	reads := Section{Title: "While its steps run, these pass with no approval"}
	for _, rule := range op.Reads {
		reads.Lines = append(reads.Lines, rule.Match+", where "+strings.Join(fieldsInWords(rule.Fields), "; "))
	}
	all := []Section{params, steps, reads, {Title: "It sends " + op.Request + ", and only if", Lines: append(screenInWords(op), fieldsInWords(op.Fields)...)}, outcomeInWords(op)}
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Lines) == 0 })
}

func quoted(text string) string { return "“" + text + "”" }

var typeWords = map[any]string{"string": "text", "integer": "a whole number", "number": "a number", "boolean": "yes or no", "array": "a list"}

func paramInWords(op *policy.Operation, name string) string {
	schema := op.Params[name]
	what := typeWords[schema["type"]]
	if format, has := schema["format"].(string); has {
		what = "text in the format " + format
	}
	if choices, has := schema["enum"].([]any); has {
		what = "one of " + listed(choices)
	}
	if title, has := schema["title"].(string); has {
		what += ", for " + quoted(title)
	}
	if value := schema["default"]; value != nil {
		what += fmt.Sprintf(". If it is left out, it is %v", value)
	} else if op.IsOptional(name) {
		what += ". If it is left out, the form keeps what it has"
	}
	return "{" + name + "}: " + what
}

func listed(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = quoted(fault.Clip(fmt.Sprint(value), 200))
	}
	return strings.Join(texts, ", ")
}

var roleWords = map[string]string{"textbox": "box", "searchbox": "box", "spinbutton": "box", "combobox": "menu", "checkbox": "box", "generic": "control"}

func stepInWords(s policy.Step) string {
	element := "the " + cmp.Or(roleWords[s.Role], s.Role)
	for _, part := range [][2]string{{" ", s.Name}, {" in the row of ", s.Row}, {" under ", s.Under}} {
		if part[1] != "" {
			element += part[0] + quoted(part[1])
		}
	}
	if s.Name == "" && s.HTMLName != "" {
		element += " whose HTML name is " + quoted(s.HTMLName)
	}
	switch s.Kind {
	case "navigate":
		return "Open " + s.URL
	case "launch":
		return "Start " + s.App
	case "fill":
		return "Enter " + quoted(s.Text) + " in " + element
	case "type":
		return "Type " + quoted(s.Text)
	case "select", "upload":
		return "Choose " + quoted(strings.Join(slices.Concat(s.Values, s.Paths), ", ")) + " in " + element
	case "check":
		return map[any]string{nil: "Tick", true: "Tick", false: "Untick"}[boolOf(s.Checked)] + " " + element + ifParam(s.Checked)
	case "press":
		return "Press the key " + s.Key
	case "wait":
		return "Wait for " + cmp.Or(s.Text, "the page")
	case "hover":
		return "Point at " + element
	}
	return "Click " + element
}

func boolOf(checked any) any {
	if _, isParam := checked.(string); isParam {
		return true
	}
	return checked
}

func ifParam(checked any) string {
	if param, isParam := checked.(string); isParam {
		return " if " + param + " is yes, and else untick it"
	}
	return ""
}

func screenInWords(op *policy.Operation) (lines []string) {
	s := cmp.Or(op.Screen, &policy.Screen{})
	for _, check := range [][2]string{{cmp.Or(s.SubjectIn, "the record's name") + ", before the change, is ", s.Subject}, {"the page is ", s.Page}, {"the page shows ", s.Account}, {"the page shows ", s.Record}, {"the page shows ", strings.Join(s.Preview, "”, “")}} {
		if check[1] != "" {
			lines = append(lines, check[0]+quoted(check[1]))
		}
	}
	if s.Form != nil {
		lines = append(lines, "the form has just these inputs: "+strings.Join(s.Form, ", "))
	}
	return lines
}

// fieldsInWords lists what carries a parameter first, and sums up the fields that may hold anything.
func fieldsInWords(fields map[string]any) (lines []string) {
	var fixed, free, kept []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		spec, _ := fields[name].(map[string]any)
		values, isList := spec["value"].([]any)
		switch param := cmp.Or(spec["param"], spec["file"]); {
		case param != nil && spec["as"] != nil:
			lines = append(lines, fmt.Sprintf("%s is {%v}, written as %v", name, param, spec["as"]))
		case param != nil:
			lines = append(lines, fmt.Sprintf("%s is {%v}", name, param))
		case spec["template"] != nil:
			lines = append(lines, name+" is "+listed([]any{spec["template"]}))
		case spec["like"] != nil:
			fixed = append(fixed, name+" is "+listed([]any{spec["like"]}))
		case isList:
			fixed = append(fixed, name+" is "+listed(values))
		case spec["value"] != nil && spec["or"] != nil:
			fixed = append(fixed, name+" is "+listed([]any{spec["value"]})+", or as it was loaded")
		case spec["value"] != nil:
			fixed = append(fixed, name+" is "+listed([]any{spec["value"]}))
		case fields[name] == "absent" || fields[name] == "revision":
			fixed = append(fixed, fmt.Sprint(name, " is ", map[any]string{"absent": "absent", "revision": "the record's revision"}[fields[name]]))
		case fields[name] == "kept" && name == "*":
			kept = append(kept, "every other input of the form is as it was loaded")
		case fields[name] == "kept":
			fixed = append(fixed, name+" is as it was loaded")
		default:
			free = append(free, name)
		}
	}
	if lines = slices.Concat(lines, fixed, kept); free != nil {
		lines = append(lines, "only these hold whatever the page puts there: "+strings.Join(free, ", "))
	}
	return lines
}

func outcomeInWords(op *policy.Operation) Section {
	s := Section{Title: "Afterwards"}
	switch {
	case op.Readback != nil:
		s.Lines = append(s.Lines, "The app's records are read back, and must meet: "+op.Postcondition())
	case op.Reread != nil:
		s.Lines = append(s.Lines, "The pages that its steps open are read again. Unless the app shows the change, a person is asked.")
		for _, page := range op.Reread {
			s.Lines = append(s.Lines, "If need be, so is "+page)
		}
	default:
		s.Lines = append(s.Lines, "Unless the app's pages show the change, a person is asked whether it worked.")
	}
	if op.SkipUnchanged {
		s.Lines = append(s.Lines, "If the record has these values already, nothing is sent.")
	}
	return s
}
