package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/internal/change"
)

// A jsonBody keeps key order, repeated keys and the spelling of every value
// that is not edited, none of which survives a map.
type jsonBody struct {
	root   *node
	leaves []*node

	values, pathBytes int
	excess            error // the limit at which parsing stopped
}

type node struct {
	path     string
	key      []byte // as written; nil in an array and at the root
	raw      []byte // a scalar as written, or a container's opening bracket
	children []*node
	removed  bool
}

func (n *node) isContainer() bool { return n.raw[0] == '{' || n.raw[0] == '[' }

func parseJSON(body []byte) (*jsonBody, bool) {
	if !utf8.Valid(body) || !json.Valid(body) {
		return nil, false
	}
	doc := &jsonBody{root: &node{}}
	rest := tokens(body)
	next := rest.next
	var read func(n *node, depth int) bool
	read = func(n *node, depth int) bool {
		n.raw = next()
		if n.isContainer() {
			for rest.more() {
				child := &node{path: fmt.Sprintf("%s[%d]", n.path, len(n.children))}
				if n.raw[0] == '{' {
					child.key = next()
					child.path = memberPath(n.path, unquote(child.key))
				}
				n.children = append(n.children, child)
				if !doc.count(child, depth+1) || !read(child, depth+1) {
					return false
				}
			}
			next()
		}
		if len(n.children) == 0 && n != doc.root {
			doc.leaves = append(doc.leaves, n)
		}
		return true
	}
	return doc, read(doc.root, 0) && doc.root.isContainer()
}

// tokens is what is left of valid JSON. A json.Decoder would copy each string twice.
type tokens []byte

// more reports whether the container that is being read has another member.
func (t *tokens) more() bool {
	*t = bytes.TrimLeft(*t, " \t\r\n,:")
	return (*t)[0] != '}' && (*t)[0] != ']'
}

func (t *tokens) next() []byte {
	rest, end := bytes.TrimLeft(*t, " \t\r\n,:"), 1
	switch rest[0] {
	case '{', '[', '}', ']':
	case '"':
		for ; rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		end++
	default:
		if end = bytes.IndexAny(rest, " \t\r\n,]}"); end < 0 {
			end = len(rest)
		}
	}
	*t = rest[end:]
	return rest[:end:end]
}

// memberPath quotes keys that could otherwise pose as a nested path.
func memberPath(parent, key string) string {
	switch {
	case key == "" || strings.ContainsAny(key, `.["`):
		return fmt.Sprintf("%s[%q]", parent, key)
	case parent == "":
		return key
	}
	return parent + "." + key
}

func unquote(raw []byte) (text string) {
	if !bytes.Contains(raw, []byte(`\`)) {
		return asText(raw[1 : len(raw)-1])
	}
	_ = json.Unmarshal(raw, &text) // the body is valid
	return text
}

func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}

func (n *node) field() change.Field {
	f := change.Field{Name: n.path, Value: asText(n.raw), Type: change.Number, InJSON: true}
	switch n.raw[0] {
	case '"':
		f.Value, f.Type = unquote(n.raw), ""
	case 't', 'f':
		f.Type = change.Boolean
	case 'n', '{', '[':
		f.Value, f.Type = string(n.encode(nil)), change.Literal
	}
	return f
}

func (j *jsonBody) fields() []change.Field {
	fields := make([]change.Field, len(j.leaves))
	for i, leaf := range j.leaves {
		fields[i] = leaf.field()
	}
	return fields
}

// set keeps a number a number and a boolean a boolean.
func (j *jsonBody) set(index int, value string) error {
	leaf := j.leaves[index]
	was := leaf.field().Type
	typed := node{raw: bytes.TrimSpace([]byte(value))}
	isScalar := json.Valid(typed.raw) && !typed.isContainer()
	switch {
	case was == "" || was == change.Literal && !isScalar:
		leaf.raw = quote(value)
	case isScalar && (was == change.Literal || typed.field().Type == was):
		leaf.raw = typed.raw
	default:
		return fmt.Errorf("it must stay a %s", was)
	}
	return nil
}

func (j *jsonBody) remove(index int) error {
	j.leaves[index].removed = true
	return nil
}

func (j *jsonBody) add(name string, edit change.Edit) error {
	parentPath, key := "", name
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		parentPath, key = name[:dot], name[dot+1:]
	}
	parent := j.root.find(parentPath)
	if parent == nil || parent.raw[0] != '{' {
		return errors.New("the body has no object to add it to")
	}
	if j.root.find(name) != nil {
		return errors.New("the body already has it")
	}
	value, _ := edit.Text()
	child := &node{path: name, key: quote(key), raw: []byte(value)}
	if _, isText := edit.Set.(string); isText {
		child.raw = quote(value)
	}
	parent.children = append(parent.children, child)
	return nil
}

func (n *node) find(path string) *node {
	if n.path == path && !n.removed {
		return n
	}
	for _, child := range n.children {
		if found := child.find(path); found != nil {
			return found
		}
	}
	return nil
}

func (j *jsonBody) encode() []byte { return j.root.encode(nil) }

func (n *node) encode(out []byte) []byte {
	out = append(out, n.raw...)
	if !n.isContainer() {
		return out
	}
	for i, child := range slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return c.removed }) {
		if i > 0 {
			out = append(out, ',')
		}
		if child.key != nil {
			out = append(append(out, child.key...), ':')
		}
		out = child.encode(out)
	}
	if n.raw[0] == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
