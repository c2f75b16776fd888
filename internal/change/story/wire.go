package story

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"interlock/internal/change"
)

// A wire is a write's fields, ready to be searched for what was entered.
type wire struct {
	fields    []change.Field
	byControl map[string][]change.Field
	// isForm is set if most of the body is named by controls, as when a form is submitted.
	isForm bool
}

func newWire(fields []change.Field) wire {
	w := wire{fields: slices.DeleteFunc(slices.Clone(fields), func(f change.Field) bool { return f.In == change.InHeader }), byControl: map[string][]change.Field{}}
	named, all, isJSON := 0, 0, false
	for _, f := range w.fields {
		if f.Control != "" {
			w.byControl[f.Control] = append(w.byControl[f.Control], f)
		}
		if f.In == change.InBody {
			if all++; f.Control != "" {
				named++
			}
			isJSON = isJSON || f.InJSON
		}
	}
	w.isForm = !isJSON && 2*named > all
	return w
}

func (w wire) hasName(names []string) bool {
	return slices.ContainsFunc(w.fields, func(f change.Field) bool { return slices.Contains(names, f.Name) })
}

// maxSearched is the longest value that is searched for entered text.
const maxSearched = 1 << 20

// trace reports whether some field carries a control's new value, and notes the field if it holds just that.
func (w wire) trace(v *Value, c change.Control) bool {
	if c.Checked != nil {
		return false
	}
	added := addedWords(v.Before, v.After)
	var exact []string
	found := false
	for _, f := range w.fields {
		switch {
		case len(f.Value) > maxSearched:
			found = true
		case f.Control != "" && !f.Hidden || f.Token:
		case f.Value != "" && (strings.TrimSpace(f.Value) == strings.TrimSpace(v.After) || c.Options != nil && f.Value == c.Value):
			exact, found = append(exact, f.ID), true
		case isFreeText(*v) && !found:
			text := Letters(f.Value)
			found = !slices.ContainsFunc(added, func(word string) bool { return !strings.Contains(text, word) })
		}
	}
	if len(exact) == 1 && c.Options == nil && len(v.After) > 2 {
		v.Field = exact[0]
	}
	return found
}

// addedWords returns the first words of the part of a text that is new, since an editor may send no more than that.
func addedWords(before, after string) (added []string) {
	const most = 30
	was, is := []rune(before), []rune(after)
	for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
		was, is = was[1:], is[1:]
	}
	for len(was) > 0 && len(is) > 0 && was[len(was)-1] == is[len(is)-1] {
		was, is = was[:len(was)-1], is[:len(is)-1]
	}
	had := Words(string(was))
	for _, word := range Words(string(is)) {
		if len(added) < most && !slices.Contains(had, word) {
			added = append(added, word)
		}
	}
	return added
}

var dateOrAmount = regexp.MustCompile(`^\PL*(\pL+\PL*)?$|\d{4}|\d:\d\d`)

// isFreeText reports whether a write that carries the value must have its words, as it need not for a date, an amount or a choice.
func isFreeText(v Value) bool {
	const minLetters = 5
	added := strings.Join(addedWords(v.Before, v.After), " ")
	return v.Type == "" && len(added) >= minLetters && (len(Words(added)) > 5 || !strings.ContainsFunc(added, unicode.IsDigit) || !dateOrAmount.MatchString(added))
}

var markup = regexp.MustCompile(`</?[a-zA-Z!][^<>]*>`)

// Words returns a text's words in lower case, with no markup or punctuation.
func Words(text string) []string {
	if strings.ContainsAny(text, "<&") {
		text = html.UnescapeString(markup.ReplaceAllString(text, " "))
	}
	return strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// Letters is Words with nothing between them.
func Letters(text string) string { return strings.Join(Words(text), "") }

// carriersOf returns the fields that carry a control. An address may repeat what its form was loaded with, and then the body counts.
func (w wire) carriersOf(key string, first change.Control) []change.Field {
	all := w.byControl[key]
	if inBody := slices.DeleteFunc(slices.Clone(all), func(f change.Field) bool { return f.In != change.InBody }); len(inBody) > 0 {
		all = inBody
	}
	if len(all) > 1 && first.Options == nil { // a script may add a field that the form has
		all = slices.CompactFunc(slices.Clone(all), func(a, b change.Field) bool { return a.Value == b.Value })
	}
	return all
}
