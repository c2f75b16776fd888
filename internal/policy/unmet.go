package policy

import (
	"encoding/json"
	"regexp"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"

	"interlock/internal/fault"
)

// An Unmet is a comparison in a readback's expect that does not hold.
type Unmet struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
}

// comparisons has each one's words, and its words with the sides exchanged.
var comparisons = map[string][2]string{
	operators.Equals: {"", ""}, operators.NotEquals: {"not ", "not "},
	operators.Less: {"less than ", "more than "}, operators.Greater: {"more than ", "less than "},
	operators.LessEquals: {"at most ", "at least "}, operators.GreaterEquals: {"at least ", "at most "},
}

var (
	usesAfter  = regexp.MustCompile(`(?:^|[^.\w])after\b`)
	usesResult = regexp.MustCompile(`(?:^|[^.\w])(?:added|changed)\b`)
)

// Unmet explains a false postcondition by the comparisons that it joins with &&. It leaves out
// those that cannot be worked out, and those over after, since no effect keeps those records.
func (r *Readback) Unmet(e Evidence) (unmet []Unmet) {
	env, err := overEvidence()
	if err == nil {
		env, err = env.Extend(cel.EnableMacroCallTracking())
	}
	if err != nil {
		return nil
	}
	parsed, issues := env.Parse(r.Expect)
	if issues.Err() != nil {
		return nil
	}
	valueOf := func(part ast.Expr) (text string, value any) {
		text, err := parser.Unparse(part, parsed.NativeRep().SourceInfo())
		if err != nil || usesAfter.MatchString(text) {
			return "", nil
		}
		checked, issues := env.Compile(text)
		if issues.Err() != nil {
			return "", nil
		}
		program, err := env.Program(checked, cel.CostLimit(costLimit))
		if err == nil {
			value, _ = evaluate(program, text, e) // nil if it cannot be worked out
		}
		return oneLine(text), value
	}
	for _, condition := range conjuncts(parsed.NativeRep().Expr()) {
		call := condition.AsCall()
		words, compares := comparisons[call.FunctionName()]
		if _, result := valueOf(condition); !compares || result != false {
			continue
		}
		left, leftValue := valueOf(call.Args()[0])
		right, rightValue := valueOf(call.Args()[1])
		if usesResult.MatchString(right) && !usesResult.MatchString(left) {
			unmet = append(unmet, Unmet{right, words[1] + showValue(leftValue), showValue(rightValue)})
		} else {
			unmet = append(unmet, Unmet{left, words[0] + showValue(rightValue), showValue(leftValue)})
		}
	}
	return unmet
}

func conjuncts(e ast.Expr) (all []ast.Expr) {
	if e.AsCall().FunctionName() != operators.LogicalAnd {
		return []ast.Expr{e}
	}
	for _, side := range e.AsCall().Args() {
		all = append(all, conjuncts(side)...)
	}
	return all
}

func showValue(value any) string {
	if text, isText := value.(string); isText {
		return fault.Quoted(text)
	}
	if value == types.NullValue.Value() {
		return "null"
	}
	text, _ := json.Marshal(value) // at worst nothing is shown
	return fault.Clip(string(text), 120)
}
