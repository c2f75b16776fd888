package policy

import (
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// A Place is a point in some other YAML file, which is read under a policy's bounds and has its faults told alike.
type Place struct{ at place }

// Decode reads such a file, and returns its top. An unknown key is a fault.
func Decode(file string, data []byte, into any) Place {
	top := place{source: &source{file: file, anchors: map[string]ast.Node{}}, line: 1, column: 1}
	if len(data) > MaxSize {
		top.fail("the file is larger than %d bytes", MaxSize)
		return Place{top}
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
	if !checkNesting(top, tokens) {
		return Place{top}
	}
	parsed, err := parser.Parse(tokens, 0)
	if err == nil && (len(parsed.Docs) != 1 || parsed.Docs[0].Body == nil) {
		top.fail("the file must be one YAML document that is not empty")
	} else if err == nil {
		if top.node = parsed.Docs[0].Body; checkExpansion(top) {
			err = yaml.NodeToValue(top.node, into, yaml.DisallowUnknownField())
		}
	}
	if err != nil {
		failYAML(top, err)
	}
	return Place{top}
}

// Key returns the place of a key of this mapping.
func (p Place) Key(name string) Place { return Place{p.at.key(name)} }

// Index returns the place of an item of this list.
func (p Place) Index(i int) Place { return Place{p.at.index(i)} }

// Fail notes a fault here.
func (p Place) Fail(format string, args ...any) { p.at.fail(format, args...) }

// Require notes a fault if the value of a key of this mapping is blank.
func (p Place) Require(key, value, what string) { p.at.required(key, value, what) }

// CheckName notes a fault unless name is as plain as a target's.
func (p Place) CheckName(what, name string) { checkName(p.at, what, name) }

// Err returns the whole file's Problems, or nil.
func (p Place) Err() error {
	if len(p.at.source.problems) == 0 {
		return nil
	}
	return p.at.source.problems.sorted()
}
