package install

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// A format reads a file's text, and sets one value in it while every other byte stays.
type format interface {
	parse(text string) (object, error)
	set(text string, path []string, value any, newline string) (string, error)
}

const bom = "\ufeff"

// edit lays settings over a file's text. It reads the result back, and refuses it unless exactly that has changed.
// Changes lists what it set: a diff would show its lines whole, with any other server's keys that share them.
func edit(f format, original string, settingsFor func(present object) (object, error)) (edited, changes string, err error) {
	text, newline := strings.TrimPrefix(original, bom), "\n"
	mark := original[:len(original)-len(text)]
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", "", errors.New("it is not saved as UTF-8")
	}
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	present, err := f.parse(text)
	if err != nil {
		return "", "", err
	}
	settings, err := settingsFor(present)
	if err != nil {
		return "", "", err
	}
	err = differences(nil, present, settings, func(path []string, value any) (err error) {
		changes += "\n  " + strings.Join(path, ".") + " = " + jsonText(value, "  ", "  ")
		text, err = f.set(text, path, value, newline)
		return err
	})
	if err != nil {
		return "", "", err
	}
	if result, err := f.parse(text); err != nil || !reflect.DeepEqual(result, merged(present, settings)) {
		return "", "", errors.New("its list of servers is written in a way that Interlock cannot add to, such as an inline table")
	}
	return mark + text, changes, nil
}

// differences calls set for each of the settings that is not yet as it should be.
func differences(path []string, present, settings object, set func(path []string, value any) error) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		at := slices.Concat(path, []string{key})
		wanted, wantsObject := settings[key].(object)
		has, hasObject := present[key].(object)
		var err error
		switch {
		case wantsObject && hasObject:
			err = differences(at, has, wanted, set)
		case wantsObject && present[key] != nil:
			err = fmt.Errorf("its %s is not a set of names and values", strings.Join(at, "."))
		case !reflect.DeepEqual(present[key], settings[key]):
			err = set(at, settings[key])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// merged returns a copy of base with over laid on it, at every depth.
func merged(base, over object) object {
	result := object{}
	maps.Copy(result, base)
	for key, value := range over {
		if inner, isObject := value.(object); isObject {
			under, _ := base[key].(object)
			value = merged(under, inner)
		}
		result[key] = value
	}
	return result
}
