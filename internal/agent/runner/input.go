package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A Case is one operation id, and the parameters of its operation and of those that follow it.
type Case struct {
	Line   int // in the file; 0 if it came from the command line
	ID     string
	Params policy.Params
}

// schemas returns the parameters of the whole chain.
func (o *Operation) schemas() map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, link := range o.Chain {
		maps.Copy(all, link.Params)
	}
	return all
}

// FromPairs reads one case from name=value pairs.
func (o *Operation) FromPairs(id string, pairs []string) (Case, error) {
	c, known := Case{ID: id, Params: policy.Params{}}, o.schemas()
	for _, pair := range pairs {
		name, text, isPair := strings.Cut(pair, "=")
		if _, twice := c.Params[name]; !isPair || known[name] == nil || twice {
			return c, fault.New(fault.InvalidInput, "--param %q is not NAME=VALUE for one of the parameters, given once", fault.Clip(pair, 80)).
				Next("The parameters of %s are: %s.", o.Chain[0].Name(), strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		value, err := typed(text, known[name], plainNumber)
		if err != nil {
			return c, fault.New(fault.InvalidInput, "--param %s: %v", name, err).Next("Nothing was sent. Correct it.")
		}
		c.Params[name] = value
	}
	return c, nil
}

func plainNumber(text string) (n float64, err error) {
	if json.Unmarshal([]byte(text), &n) != nil || strings.TrimSpace(text) == "null" {
		return 0, fmt.Errorf("%q is not a number, written as in 1234.5", fault.Clip(text, 40))
	}
	return n, nil
}

var (
	truths = map[string]bool{
		"true": true, "yes": true, "1": true, "wahr": true, "vrai": true, "tosi": true,
		"false": false, "no": false, "0": false, "falsch": false, "faux": false, "epätosi": false,
	}
	rounded = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$|^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!)$`)
)

// unmangled refuses what a spreadsheet writes in place of a long number or a failed formula.
func unmangled(text string) error {
	if rounded.MatchString(text) {
		return fmt.Errorf("%q is what a spreadsheet left of the value; format that column as text, correct it, and save again", text)
	}
	return nil
}

func typed(text string, schema map[string]any, number func(string) (float64, error)) (any, error) {
	switch schema["type"] {
	case "integer", "number":
		return number(text)
	case "boolean":
		truth, known := truths[strings.ToLower(text)]
		if !known {
			return nil, fmt.Errorf("%q is not true or false", fault.Clip(text, 40))
		}
		return truth, nil
	case "array":
		var list []any
		if json.Unmarshal([]byte(text), &list) != nil || list == nil {
			return nil, fmt.Errorf(`%q is not a JSON list, as in ["a", "b"]`, fault.Clip(text, 40))
		}
		return list, nil
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), unmangled(text)
}
