package suggest

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// maxChoices is the longest menu whose options a parameter lists.
const maxChoices = 50

// A param is a parameter of a draft, with what the example gave it.
type param struct {
	name   string
	schema inline
	text   string // its value in the example
	isID   bool
	// fields are the names of those that carry it as it is.
	fields []string
}

func (p *param) mark() string { return "{" + p.name + "}" }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func slug(text, fallback string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ToLower(text)))
	name := strings.Trim(notInName.ReplaceAllString(bare, "_"), "_")
	if name = strings.TrimRight(name[:min(len(name), 30)], "_"); name == "" || name[0] <= '9' {
		return fallback
	}
	return name
}

func unique(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

func (o *Operation) addParam(wanted, text string, value any, schema ...entry) *param {
	p := &param{text: text, schema: schema, name: unique(wanted, func(name string) bool {
		return name == "operation_id" || slices.ContainsFunc(o.params, func(other *param) bool { return other.name == name })
	})}
	o.params, o.Example[p.name], o.Rehearsal[p.name] = append(o.params, p), value, value
	return p
}

func ofType(kind word) entry { return pair("type", kind) }

// nameRecord makes a parameter of the text that the example's record was found by.
func (o *Operation) nameRecord(text string) {
	o.record = o.addParam("record", text, text, ofType("string"), pair("title", "The record's name now"), pair("minLength", 1))
	changes := o.write.Write.Changes
	if s := o.write.Sending; s != nil && s.Changes != nil {
		changes = s.Changes
	}
	if i := slices.IndexFunc(changes, func(c api.Change) bool { return c.Before == text }); i >= 0 {
		o.Rehearsal[o.record.name] = changes[i].After
	}
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d+)?$`)
	formats     = map[word]*regexp.Regexp{
		"date": regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), "time": regexp.MustCompile(`^\d\d:\d\d$`),
		"date-time-local": regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d$`), "email": regexp.MustCompile(`^[\w.+-]+@[\w-]+\.[\w.-]+$`),
	}
)

// schemaOf chooses a type for what was entered. Digits in a plain text box stay text, since they may be a code such as 01234.
func schemaOf(kind, role, text string, carrier change.Field) (value any, schema inline) {
	switch {
	case kind == "check":
		return text == "true", inline{ofType("boolean")}
	case kind == "select" && len(carrier.Options) > 0 && len(carrier.Options) <= maxChoices:
		var labels []string
		for _, option := range carrier.Options {
			if strings.TrimSpace(option.Label) != "" && !slices.Contains(labels, option.Label) {
				labels = append(labels, option.Label)
			}
		}
		return text, inline{ofType("string"), pair("enum", labels)}
	case plainNumber.MatchString(text) && kind == "fill" && (role == "spinbutton" || role == "slider" || carrier.Type == change.Number || carrier.Value != text && isSameNumber(text, carrier.Value)):
		n, _ := strconv.ParseFloat(text, 64) // it has matched
		return n, inline{ofType("number")}
	}
	for format, looks := range formats {
		if kind == "fill" && looks.MatchString(text) {
			return text, inline{ofType("string"), pair("format", format)}
		}
	}
	return text, inline{ofType("string")}
}

func isSameNumber(a, b string) bool {
	x, _ := strconv.ParseFloat(a, 64) // the patterns say whether they are numbers
	y, _ := strconv.ParseFloat(b, 64)
	return plainNumber.MatchString(a) && plainNumber.MatchString(b) && x == y
}

var addressPart = regexp.MustCompile(`([/?&;#])(?:([^/?&;#=]+)=)?([^/?&;#]+)`)

// eachID replaces each part of an address that is a record's id.
func eachID(address string, replace func(key, id string) string) string {
	return strings.TrimSuffix(address, pathOf(address)) + addressPart.ReplaceAllStringFunc(pathOf(address), func(part string) string {
		found := addressPart.FindStringSubmatch(part)
		key, id := strings.Trim(wire.Unescape(found[2]), "]"), found[3]
		if !signs.IsRecordID(id) || key != "" && (id == "0" || !signs.IsIdentifierName(key) && !strings.HasSuffix(key, "id") && !signs.NamesRecord(key)) {
			return part
		}
		return strings.TrimSuffix(part, id) + replace(key, id)
	})
}

func namesRecord(address string) bool {
	return eachID(address, func(_, _ string) string { return "" }) != address
}

func (o *Operation) idParam(id string) *param {
	if i := slices.IndexFunc(o.params, func(p *param) bool { return p.isID && p.text == id }); i >= 0 {
		return o.params[i]
	}
	return nil
}

// withIDs puts parameters in place of the ids in an address. With adds, it makes those that are missing.
func (o *Operation) withIDs(address string, adds bool) string {
	address = eachID(address, func(key, id string) string {
		p := o.idParam(id)
		if p == nil && adds {
			value, schema := schemaOf("fill", "spinbutton", id, change.Field{})
			if _, isNumber := value.(float64); isNumber {
				schema = inline{ofType("integer")}
			}
			p = o.addParam(slug(key, "id"), id, value, append(schema, pair("title", "The record's "+cmp.Or(key, "id")))...)
			p.isID = true
		} else if p == nil {
			return id
		}
		return p.mark()
	})
	if o.record != nil {
		address = strings.NewReplacer("="+url.QueryEscape(o.record.text), "="+o.record.mark(), "="+url.PathEscape(o.record.text), "="+o.record.mark()).Replace(address)
	}
	return address
}

// withMarks puts parameters in place of their values in a text. A short value that was entered may be there by chance.
func (o *Operation) withMarks(text string) string {
	for _, p := range o.params {
		if (p.isID || p == o.record || isTelling(p.text)) && policy.Shows(text, p.text) {
			text = strings.ReplaceAll(text, p.text, p.mark())
		}
	}
	return text
}

func isTelling(text string) bool { return len(text) > 3 && text != "true" && text != "false" }

var marks = regexp.MustCompile(`\{\w+\}`)

func (o *Operation) withoutValues(text string) string {
	return marks.ReplaceAllString(o.withMarks(text), "")
}

// hasValue reports whether a text holds something of the example's record.
func (o *Operation) hasValue(text string) bool {
	if plain, err := url.QueryUnescape(text); err == nil {
		text = plain
	}
	return slices.ContainsFunc(o.params, func(p *param) bool { return isTelling(p.text) && strings.Contains(text, p.text) }) ||
		slices.ContainsFunc(o.names, func(name string) bool { return isTelling(name) && strings.Contains(text, name) })
}
