package policy

import (
	"strings"
	"testing"
)

func operationWithParam(schema string) (*Operation, error) {
	p, err := Parse("p.yaml", []byte(`version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      set: {request: POST /set, fields: {v: {param: v}}, params: {v: `+schema+`}}`))
	if err != nil {
		return nil, err
	}
	return p.Targets["shop"].Operations["set"], nil
}

func TestFormatsAreEnforced(t *testing.T) {
	bad := map[string][]string{
		"date":            {"not a date", "2031-02-30", "2031-2-3", "2031-03-28T00:00:00Z", ""},
		"time":            {"25:00", "9:30", "09:60", "16:30:00+24:00", "4pm"},
		"date-time":       {"2031-03-28", "2031-03-28T16:30:00", "2031-02-30T16:30:00Z", "2031-03-28T6:30:00Z"},
		"date-time-local": {"2031-03-28T16:30:00Z", "2031-03-28 16:30"},
		"duration":        {"P", "P1DT", "1h"},
		"email":           {"name", "a@", "A <a@example.com>", "a@example.com, b@example.com", "a b@example.com", "a@-x.com"},
		"hostname":        {"a_b", "a..b", "-a"},
		"ipv4":            {"1.2.3", "01.2.3.4", "::1"},
		"ipv6":            {"1.2.3.4", "fe80::1%eth0"},
		"uri":             {"/path", "example.com", "https://a b", "https://", "https://a/%zz"},
		"uri-reference":   {"a b", `a\b`},
		"uuid":            {"3e4666bf", "3e4666bfd5e54aa7b8cecefe41c7568a"},
	}
	for name, format := range formats {
		op, err := operationWithParam("{type: string, format: " + name + "}")
		if err != nil || len(bad[name]) == 0 {
			t.Fatalf("%s: %v, with %d bad values to try", name, err, len(bad[name]))
		}
		if err := op.Validate(Params{"v": format.example}); err != nil {
			t.Error(err)
		}
		for _, value := range bad[name] {
			if err := op.Validate(Params{"v": value}); err == nil || !strings.Contains(err.Error(), "such as "+format.example) {
				t.Errorf("%s %q: got %v", name, value, err)
			}
		}
	}
}

func TestNestedFormatsAreEnforced(t *testing.T) {
	for schema, c := range map[string]struct{ good, bad any }{
		`{type: array, items: {type: string, format: date}}`:                        {[]any{"2031-03-28"}, []any{"2031-03-28", "2031-02-30"}},
		`{type: string, anyOf: [{format: date}, {const: never}]}`:                   {"never", "soon"},
		`{type: string, oneOf: [{format: ipv4}, {format: ipv6}]}`:                   {"::1", "localhost"},
		`{type: string, not: {format: email}}`:                                      {"name", "name@example.com"},
		`{type: string, $ref: "#/$defs/day", $defs: {day: {format: date}}}`:         {"2031-03-28", "today"},
		`{type: string, format: date, allOf: [{pattern: ^2031}], description: Due}`: {"2031-03-28", "2032-03-28"},
	} {
		op, err := operationWithParam(schema)
		if err != nil {
			t.Fatal(err)
		}
		if good, bad := op.Validate(Params{"v": c.good}), op.Validate(Params{"v": c.bad}); good != nil || bad == nil {
			t.Errorf("%s: got %v and %v", schema, good, bad)
		}
	}
}

func TestIgnoredKeywordsAreErrors(t *testing.T) {
	for schema, says := range map[string]string{
		`{type: string, format: phone}`:                        "give a pattern, or one of: date,",
		`{type: array, items: {type: string, format: iban}}`:   `"iban" cannot be checked`,
		`{type: array, items: {type: string, maxlength: 3}}`:   `unknown key "maxlength"`,
		`{type: string, anyOf: [{minimum: 3}]}`:                "minimum would be ignored for the type string",
		`{type: integer, format: date}`:                        "format would be ignored",
		`{type: string, default: 1}`:                           "the default does not fit",
		`{type: string, required: [a]}`:                        "required is true or false",
		`{type: string, contentEncoding: base64}`:              "that Interlock enforces",
		`{type: string, writeOnly: true}`:                      "that Interlock enforces",
		`{type: string, then: {minLength: 1}}`:                 "without if",
		`{type: array, items: [{type: string}]}`:               "use prefixItems",
		`{type: array, prefixItems: [{type: string, max: 1}]}`: `unknown key "max"`,
	} {
		if _, err := operationWithParam(schema); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", schema, err, says)
		}
	}
}
