package suggest

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// A draft is built from these types and from JSON's, and printed by the YAML library.
// A string is always quoted, so text from a session stays text.
type (
	// A mapping has one key on each line. Keys whose value is an empty mapping or list are left out.
	mapping []entry
	// A list has one item on each line. Its entries have no keys.
	list []entry
	// An inline is a mapping on one line.
	inline []entry
	// A word is a name of our own making, and is quoted only if YAML would read it as something else.
	word string
	// A block is text of several lines.
	block []string
)

// An entry is a key with its value, or an item. With no value, it is a comment on a line of its own.
type entry struct {
	key, value any
	comment    string
}

func pair(key word, value any) entry { return entry{key: key, value: value} }
func item(value any) entry           { return entry{value: value} }
func comment(text string) entry      { return entry{comment: text} }

func (e entry) note(text string) entry {
	e.comment = text
	return e
}

func (e entry) isComment() bool { return e.key == nil && e.value == nil }

func render(document mapping) string { return toNode(document, 1).String() + "\n" }

func toNode(value any, column int) ast.Node {
	at := &token.Position{Column: column, IndentNum: 2}
	switch v := value.(type) {
	case mapping:
		return mappingNode(v, column, false)
	case inline:
		return mappingNode(v, column, true)
	case list:
		return listNode(v, column)
	case map[string]any:
		var entries inline
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, entry{key: key, value: v[key]})
		}
		return toNode(entries, column)
	case []string:
		return inlineList(v, column)
	case []any:
		return inlineList(v, column)
	case block:
		at.Column -= 2 // the library indents it from its key
		return ast.String(token.String(strings.Join(v, "\n")+"\n", "", at))
	case word:
		if !token.IsNeedQuoted(string(v)) {
			return ast.String(token.String(string(v), string(v), at))
		}
		return toNode(string(v), column)
	case string:
		return ast.String(token.DoubleQuote(v, v, at))
	}
	text := literal(value) // a number, a boolean or null, which JSON spells as YAML does
	return ast.String(token.String(text, text, at))
}

func inlineList[T any](values []T, column int) ast.Node {
	node := ast.Sequence(token.SequenceStart("[", &token.Position{Column: column}), true)
	for _, value := range values {
		node.Values = append(node.Values, toNode(value, column))
	}
	return node
}

func mappingNode(entries []entry, column int, oneLine bool) ast.Node {
	start := token.MappingStart("{", &token.Position{Column: column})
	node := ast.Mapping(start, oneLine)
	above, last := eachValue(entries, column+2, func(e entry, value ast.Node) {
		node.Values = append(node.Values, ast.MappingValue(start, toNode(e.key, column).(ast.MapKeyNode), value))
	})
	for i, member := range node.Values {
		if member.Comment = above[i]; i == len(node.Values)-1 {
			member.FootComment = last
		}
	}
	return node
}

func listNode(entries []entry, column int) ast.Node {
	node := ast.Sequence(token.SequenceEntry("-", &token.Position{Column: column}), false)
	node.ValueHeadComments, node.FootComment = eachValue(entries, column+2, func(_ entry, value ast.Node) { node.Values = append(node.Values, value) })
	return node
}

// eachValue calls add for each entry that has a value. It returns the comments above each, and those after the last.
func eachValue(entries []entry, column int, add func(entry, ast.Node)) (above []*ast.CommentGroupNode, last *ast.CommentGroupNode) {
	var pending []entry
	for _, e := range entries {
		if comments, only := onlyComments(e); only {
			pending = append(pending, comments...)
			continue
		}
		value := toNode(e.value, column)
		if e.comment != "" {
			_ = value.SetComment(commentNode(e)) // no node refuses one
		}
		add(e, value)
		above, pending = append(above, commentNode(pending...)), nil
	}
	return above, commentNode(pending...)
}

// onlyComments reports whether an entry is a comment, or a section with nothing else in it.
func onlyComments(e entry) (comments []entry, only bool) {
	switch v := e.value.(type) {
	case mapping:
		comments = v
	case list:
		comments = v
	default:
		comments = []entry{e}
	}
	return comments, !slices.ContainsFunc(comments, func(inner entry) bool { return !inner.isComment() })
}

func commentNode(entries ...entry) *ast.CommentGroupNode {
	if len(entries) == 0 {
		return nil
	}
	var lines []*token.Token
	for _, e := range entries {
		text := " " + strings.Join(strings.Fields(e.comment), " ") // a line break would end the comment
		lines = append(lines, token.Comment(text, text, nil))
	}
	return ast.CommentGroup(lines)
}
