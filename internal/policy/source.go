package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// A Problem is a fault at one place in a policy file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// Problems is every fault found in a policy, in file order.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
	}
	return strings.Join(lines, "\n")
}

// A place is a point in the file being checked. A key that is missing has the
// position of the mapping that lacks it.
type place struct {
	source       *source
	node         ast.Node
	line, column int
}

type source struct {
	file     string
	anchors  map[string]ast.Node
	problems Problems
	warnings Problems
}

func (ps Problems) sorted() Problems {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return ps
}

func (p place) fail(format string, args ...any) {
	p.source.problems = append(p.source.problems, Problem{p.source.file, p.line, p.column, fmt.Sprintf(format, args...)})
}

func (p place) warn(format string, args ...any) {
	p.source.warnings = append(p.source.warnings, Problem{p.source.file, p.line, p.column, "warning: " + fmt.Sprintf(format, args...)})
}

// value looks through anchors, aliases and tags.
func (p place) value() ast.Node {
	node := p.node
	for range 100 {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.AliasNode:
			node = p.source.anchors[n.Value.GetToken().Value]
		default:
			return node
		}
	}
	return nil
}

func (p place) to(node, position ast.Node) place {
	at := position.GetToken().Position
	return place{source: p.source, node: node, line: at.Line, column: at.Column}
}

func (p place) missing() place { return place{source: p.source, line: p.line, column: p.column} }

func (p place) key(name string) place {
	found := p.missing()
	if mapping, ok := p.value().(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			if pair.Key.GetToken().Value == name {
				return p.to(pair.Value, pair.Key)
			}
			if pair.Key.IsMergeKey() {
				if merged := p.to(pair.Value, pair.Key).key(name); merged.node != nil {
					found = merged
				}
			}
		}
	}
	return found
}

func (p place) index(i int) place {
	if list, ok := p.value().(*ast.SequenceNode); ok && i < len(list.Values) {
		return p.to(list.Values[i], list.Values[i])
	}
	return p.missing()
}

// text returns a scalar as it was typed, so that 007 and 1.10 keep their digits.
func (p place) text(decoded any) (string, bool) {
	switch v := decoded.(type) {
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), true
	case int, int64, uint64, float64:
		if node := p.value(); node != nil {
			return node.GetToken().Value, true
		}
		return fmt.Sprint(v), true
	}
	return "", false
}

func (p place) required(key, value, example string) {
	if strings.TrimSpace(value) == "" {
		p.key(key).fail("%s is required: %s", key, example)
	}
}
