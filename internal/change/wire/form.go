package wire

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"interlock/internal/change"
)

// A form is a query or a URL-encoded body. Pairs stay as they were encoded
// until they are edited; a removed pair is empty.
type form struct{ pairs []string }

func parseForm(encoded string) *form {
	return &form{pairs: strings.FieldsFunc(encoded, func(r rune) bool { return r == '&' })}
}

func (f *form) fields() []change.Field {
	fields := make([]change.Field, len(f.pairs))
	for i, pair := range f.pairs {
		name, value, _ := strings.Cut(pair, "=")
		fields[i] = textField(unescape(name, true), unescape(value, true))
	}
	return fields
}

func (f *form) set(index int, value string) error {
	name, _, _ := strings.Cut(f.pairs[index], "=")
	f.pairs[index] = name + "=" + url.QueryEscape(value)
	return nil
}

func (f *form) remove(index int) error {
	f.pairs[index] = ""
	return nil
}

func (f *form) add(name string, edit change.Edit) error {
	value, _ := edit.Text()
	f.pairs = append(f.pairs, url.QueryEscape(name)+"="+url.QueryEscape(value))
	return nil
}

func (f *form) encode() []byte {
	kept := slices.DeleteFunc(slices.Clone(f.pairs), func(pair string) bool { return pair == "" })
	return []byte(strings.Join(kept, "&"))
}

// Unescape decodes percent escapes and, as servers do, leaves malformed ones alone.
func Unescape(text string) string { return unescape(text, false) }

func unescape(text string, plusIsSpace bool) string {
	if !strings.Contains(text, "%") && (!plusIsSpace || !strings.Contains(text, "+")) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' && plusIsSpace {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if b, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(b), i+2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

// textField shows bytes that are not UTF-8 as escapes, since guessing their
// character set could show the approver something other than what is sent.
func textField(name, value string) change.Field {
	if !utf8.ValidString(name) {
		name = url.QueryEscape(name)
	}
	if !utf8.ValidString(value) {
		return change.Field{Name: name, Value: url.QueryEscape(value), Type: change.Binary, ReadOnly: true}
	}
	return change.Field{Name: name, Value: value}
}

// BodyName is the name of the one field of a body that has no structure we know.
const BodyName = "(body)"

type opaque struct{ data []byte }

func (o *opaque) fields() []change.Field {
	switch {
	case len(o.data) == 0:
		return nil
	case utf8.Valid(o.data) && !slices.Contains(o.data, 0):
		return []change.Field{{Name: BodyName, Value: asText(o.data)}}
	}
	return []change.Field{{Name: BodyName, Value: describeBytes(o.data), Type: change.Binary, ReadOnly: true}}
}

func (o *opaque) set(_ int, value string) error {
	o.data = []byte(value)
	return nil
}

func (o *opaque) remove(int) error { return errors.New("it is the whole body") }

func (o *opaque) add(string, change.Edit) error { return errors.New("this body has no named fields") }

func (o *opaque) encode() []byte { return o.data }
