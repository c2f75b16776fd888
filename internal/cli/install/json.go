package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON as editors keep it, with comments and trailing commas.
type jsonFormat struct{}

func (jsonFormat) parse(text string) (object, error) {
	if strings.TrimSpace(text) == "" {
		return object{}, nil
	}
	plain, err := hujson.Standardize([]byte(text + "\n")) // a last comment may lack its line end
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var content object
	if json.Unmarshal(plain, &content) != nil || content == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return content, nil
}

var firstIndent = regexp.MustCompile(`(?m)^([ \t]+)"`)

func (jsonFormat) set(text string, path []string, value any, newline string) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}" + newline
	}
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return "", err
	}
	parent, key := &root, path[len(path)-1]
	for _, name := range path[:len(path)-1] {
		parent = member(parent, name)
	}
	step := "  "
	if found := firstIndent.FindStringSubmatch(text); found != nil {
		step = found[1]
	}
	margin := strings.Repeat(step, len(path))
	written := strings.ReplaceAll(jsonText(value, margin, step), "\n", newline)
	if old := member(parent, key); old != nil {
		return text[:old.StartOffset] + written + text[old.EndOffset:], nil
	}
	// The new member goes after any comment that ends the object.
	closing := parent.EndOffset - 1
	end := len(strings.TrimRight(text[:closing], " \t\r\n"))
	before := text[:end]
	if members := parent.Value.(*hujson.Object).Members; len(members) > 0 {
		if last := members[len(members)-1].Value; last.AfterExtra == nil { // or it has its comma
			before = text[:last.EndOffset] + "," + text[last.EndOffset:end]
		}
	}
	gap := cmp.Or(text[end:closing], newline+strings.TrimPrefix(margin, step))
	return before + newline + margin + jsonText(key, "", "") + ": " + written + gap + text[closing:], nil
}

// member returns the value of that name in an object, or nil. As in a parser, the last one counts.
func member(parent *hujson.Value, name string) *hujson.Value {
	members := parent.Value.(*hujson.Object).Members
	for i, m := range slices.Backward(members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return &members[i].Value
		}
	}
	return nil
}

func jsonText(value any, margin, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, step)
	_ = encoder.Encode(value) // plain data
	return strings.TrimSuffix(text.String(), "\n")
}
