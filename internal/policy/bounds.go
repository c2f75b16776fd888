package policy

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Limits on a policy, in addition to MaxSize.
const (
	maxDepth    = 64
	maxExpanded = 8 << 20 // bytes, with every alias written out
	maxEntries  = 10_000  // of any one list or mapping
)

// checkNesting runs before the parser, whose work grows with the square of the depth.
func checkNesting(top place, tokens token.Tokens) bool {
	brackets := 0
	var columns []int // of the blocks that are open
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if brackets > 0 {
				break
			}
			column := t.Position.Column
			if t.Type == token.MappingValueType && i > 0 {
				column = tokens[i-1].Position.Column
			}
			for len(columns) > 0 && columns[len(columns)-1] >= column {
				columns = columns[:len(columns)-1]
			}
			columns = append(columns, column)
		default:
		}
		if brackets+len(columns) > maxDepth {
			top.line, top.column = t.Position.Line, t.Position.Column
			top.fail("this is nested more than %d deep", maxDepth)
			return false
		}
	}
	return true
}

// An expansion measures the document as the decoder will see it, without writing out its aliases.
type expansion struct {
	top     place
	size    int
	anchors map[string]int // each one's size, or -1 while it is being measured
}

func checkExpansion(top place) bool {
	ast.Walk(&expansion{top: top, anchors: map[string]int{}}, top.node)
	return len(top.source.problems) == 0
}

// Visit implements ast.Visitor.
func (e *expansion) Visit(node ast.Node) ast.Visitor {
	if node == nil || node.GetToken() == nil || len(e.top.source.problems) > 0 {
		return nil
	}
	const perNode = 8
	at, entries := e.top.to(node, node), 0
	e.size += perNode + len(node.GetToken().Value)
	switch n := node.(type) {
	case *ast.AnchorNode:
		name, before := n.Name.GetToken().Value, e.size
		if _, taken := e.anchors[name]; taken {
			at.fail("the anchor &%s is already defined; give each its own name", name)
		}
		e.anchors[name] = -1
		ast.Walk(e, n.Value)
		e.anchors[name] = e.size - before
		return nil
	case *ast.AliasNode:
		size, defined := e.anchors[n.Value.GetToken().Value]
		e.size += size
		if !defined || size < 0 {
			at.fail("this alias needs an anchor that ends above it; put quotes around text that starts with *")
		}
	case *ast.SequenceNode:
		entries = len(n.Values)
	case *ast.MappingNode:
		entries = len(n.Values)
	}
	if entries > maxEntries {
		at.fail("this has more than %d entries", maxEntries)
	} else if e.size > maxExpanded {
		at.fail("with its aliases written out, the policy is larger than %d MiB", maxExpanded>>20)
	}
	return e
}
