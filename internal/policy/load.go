package policy

import (
	"bytes"
	"encoding/json"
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

	"interlock/internal/fault"
)

// MaxSize is the largest policy file, in bytes.
const MaxSize = 1 << 20

// A Source is a policy's text, and the profile that bounds it, if any.
type Source struct {
	Text    []byte
	Profile string
}

// Parse reads a policy that no profile bounds. Its error is Problems.
func Parse(file string, data []byte) (*Policy, error) { return Source{Text: data}.Parse(file) }

// Parse reads the policy, and names file in its Problems.
func (s Source) Parse(file string) (*Policy, error) {
	if err := checkProfileName(s.Profile); err != nil {
		return nil, err
	}
	top := place{source: &source{file: file, anchors: map[string]ast.Node{}}, line: 1, column: 1}
	p, data := Policy{source: &s}, s.Text
	if top = decode(top, data, &p); len(top.source.problems) == 0 {
		p.check(top)
	}
	if problems := top.source.problems.sorted(); len(problems) > 0 {
		return nil, problems
	}
	p.warnings = top.source.warnings.sorted()
	return &p, nil
}

// Allow returns the policy that --allow stands for: one level 2 target named web.
func Allow(tenant, profile string, origins, assets []string, private ...string) (*Policy, error) {
	web := map[string]any{"origins": origins, "assets": append([]string{}, assets...), "level": Write, "tenant": tenant}
	web["take_over"] = map[string]bool{"sign_in": profile == ""}
	if len(private) > 0 {
		web["private"] = private
	}
	text, err := json.Marshal(map[string]any{"version": 1, "targets": map[string]any{"web": web}})
	if err != nil {
		return nil, err
	}
	p, err := Source{text, profile}.Parse("")
	if problems, ok := errors.AsType[Problems](err); ok {
		return nil, fault.New(fault.InvalidInput, "--allow: %s", problems[0].Message).
			Next("Give an origin such as https://app.example.com or http://127.0.0.1:8080.")
	}
	return p, err
}

func decode(top place, data []byte, into *Policy) place {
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
			top.to(doc.Body, doc.Body).fail("a policy is one YAML document; remove the --- above this")
		}
		top.node = doc.Body
	}
	if top.node == nil {
		top.fail("the file is empty; a policy starts with `version: 1` and `targets:`")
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
		switch want {
		case "text":
			message += "; put quotes around text that holds a colon or starts with {"
		case "":
			message = "this must be a mapping of keys to values"
		}
	}
	message = unknownField.ReplaceAllString(message, "unknown key $1; check its spelling and indentation")
	message = strings.NewReplacer("where sequence is expected", "where a list is expected, as in [a, b]").Replace(message)
	if strings.Contains(message, "alias") {
		message += "; put quotes around text that starts with *"
	}
	at.fail("%s", message)
}
