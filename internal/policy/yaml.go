package policy

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode reads YAML within bounds, and returns its top, which holds any faults. IfEmpty says what the file should hold.
func decode(name string, data []byte, into any, ifEmpty string) place {
	top := place{source: &source{file: name, anchors: map[string]ast.Node{}}, line: 1, column: 1}
	if len(data) > MaxSize {
		top.fail("the file is larger than %d bytes", MaxSize)
		return top
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		top.fail("the file is not UTF-8 text; save it as UTF-8")
		return top
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	tokens := lexer.Tokenize(text)
	if !checkNesting(top, tokens) {
		return top
	}
	file, err := parser.Parse(tokens, 0)
	if blank := falseSpace.FindStringIndex(text); err != nil && blank != nil { // the parser would not name what no one can see
		before := text[:blank[1]]
		top.line, top.column = strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
		top.fail("this is a tab or a no-break space, where YAML needs plain spaces")
		return top
	} else if err != nil {
		failYAML(top, err)
		return top
	}
	for _, doc := range file.Docs {
		if _, isDirective := doc.Body.(*ast.DirectiveNode); doc.Body == nil || isDirective {
			continue
		}
		if top.node != nil {
			top.to(doc.Body, doc.Body).fail("the file must be one YAML document; remove the --- above this")
		}
		top.node = doc.Body
	}
	if top.node == nil {
		top.fail("the file is empty; %s", ifEmpty)
		return top
	}
	if !checkExpansion(top) {
		return top
	}
	for _, node := range ast.Filter(ast.AnchorType, top.node) {
		anchor := node.(*ast.AnchorNode)
		top.source.anchors[anchor.Name.GetToken().Value] = anchor.Value
	}
	if err := yaml.NodeToValue(top.node, into, yaml.DisallowUnknownField()); err != nil {
		failYAML(top, err)
	}
	return top
}

var (
	unknownField = regexp.MustCompile(`^unknown field (".*")$`)
	falseSpace   = regexp.MustCompile(`(?m)^ *[\t\x{a0}]|:\x{a0}`)
)

func failYAML(at place, err error) {
	message := err.Error()
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		position := located.GetToken().Position
		at.line, at.column, message = position.Line, position.Column, located.GetMessage()
	}
	if wrongType, ok := errors.AsType[*yaml.TypeError](err); ok {
		want := map[string]string{"int": "a whole number", "bool": "true or false", "string": "text; put quotes around it", "slice": "a list"}[wrongType.DstType.Kind().String()]
		message = fmt.Sprintf("this must be %s", want)
		if want == "" {
			message = "this must be a mapping of keys to values"
		}
	}
	message = unknownField.ReplaceAllString(message, "unknown key $1; check its spelling and indentation")
	message = strings.ReplaceAll(message, "where sequence is expected", "where a list is expected, as in [a, b]")
	if strings.Contains(message, "alias") {
		message += "; put quotes around text that starts with *"
	}
	at.fail("%s", message)
}
