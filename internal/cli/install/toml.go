package install

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlFormat struct{}

func (tomlFormat) parse(text string) (object, error) {
	content := object{}
	err := toml.Unmarshal([]byte(text), &content)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return content, err
}

// set is given only keys that need no quotes, and values that are written the same in JSON.
func (f tomlFormat) set(text string, path []string, value any, newline string) (_ string, err error) {
	if table, isTable := value.(object); isTable {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if text, err = f.set(text, append(slices.Clone(path), key), table[key], newline); err != nil {
				return "", err
			}
		}
		return text, nil
	}
	table, written := path[:len(path)-1], jsonText(value, "", "")
	line := path[len(path)-1] + " = " + written + newline
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	insertAt := -1
	var parser unstable.Parser
	var within []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		expression := parser.Expression()
		var keys []string
		var keyEnd int
		for parts := expression.Key(); parts.Next(); {
			keys, keyEnd = append(keys, string(parts.Node().Data)), int(parts.Node().Raw.Offset+parts.Node().Raw.Length)
		}
		end := keyEnd
		if expression.Kind != unstable.KeyValue {
			within = keys
		} else if end = int(expression.Raw.Offset + expression.Raw.Length); slices.Equal(slices.Concat(within, keys), path) {
			return text[:keyEnd] + " = " + written + text[end:], nil
		}
		if slices.Equal(within, table) {
			insertAt = end + strings.IndexByte(text[end:], '\n') + 1
		}
	}
	switch {
	case insertAt >= 0:
		return text[:insertAt] + line + text[insertAt:], parser.Error()
	case len(table) == 0: // it must come before every table
		return line + text, parser.Error()
	case text != "":
		text += newline
	}
	return text + "[" + strings.Join(table, ".") + "]" + newline + line, parser.Error()
}
