package policy

import (
	"slices"
	"strings"
)

// A ruleIndex finds the few rules that a path could match, by the literal segments that each begins with.
type ruleIndex struct {
	count    int
	byPrefix map[string][]*Rule
	depth    int // of the longest prefix
}

func (x *ruleIndex) add(rule *Rule) {
	literal := slices.IndexFunc(rule.matcher.path, func(segment string) bool { return strings.Contains(asGlob(segment), "*") })
	if literal < 0 {
		literal = len(rule.matcher.path)
	}
	// A segment that loose matching would respell ends the prefix too.
	var prefix []string
	for _, segment := range rule.matcher.path[:literal] {
		if segment == "" || strings.ContainsAny(segment, `/\;%`) || strings.Trim(segment, ".") == "" {
			break
		}
		prefix = append(prefix, strings.ToLower(segment))
	}
	if x.byPrefix == nil {
		x.byPrefix = map[string][]*Rule{}
	}
	key := strings.Join(prefix, "/")
	rule.position, x.count, x.depth = x.count, x.count+1, max(x.depth, len(prefix))
	x.byPrefix[key] = append(x.byPrefix[key], rule)
}

// candidates returns them in the policy's order. Parts is the path as looseParts has it.
func (x *ruleIndex) candidates(parts []string) (rules []*Rule) {
	for n := range min(len(parts), x.depth) + 1 {
		rules = append(rules, x.byPrefix[strings.Join(parts[:n], "/")]...)
	}
	slices.SortFunc(rules, func(a, b *Rule) int { return a.position - b.position })
	return rules
}
