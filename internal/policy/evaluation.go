package policy

import (
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// An Evaluation is what each release of a target must pass: a suite, on each of these versions of the interface.
type Evaluation struct {
	Suite      string   `yaml:"suite" json:"suite"`
	Interfaces []string `yaml:"interfaces" json:"interfaces"`
}

// UnmarshalYAML refuses an evaluation that would ask for nothing.
func (e *Evaluation) UnmarshalYAML(node ast.Node) error {
	type plain Evaluation
	if err := yaml.NodeToValue(node, (*plain)(e), yaml.DisallowUnknownField()); err != nil {
		return err
	}
	misnamed := func(name string) bool { return !IsPlainName(name) }
	if misnamed(e.Suite) || len(e.Interfaces) == 0 || slices.ContainsFunc(e.Interfaces, misnamed) {
		return &yaml.SyntaxError{Token: node.GetToken(), Message: "evaluation names a suite and the versions of the interface to pass it on, as in {suite: shop, interfaces: [v1, v2]}"}
	}
	return nil
}
