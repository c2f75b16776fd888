package change

import (
	"strings"
	"testing"
)

// form reads "name=value" pairs. A name that starts with . is hidden, and one with ? is a choice.
func form(pairs string) (fields []Field) {
	for pair := range strings.SplitSeq(pairs, "&") {
		name, value, _ := strings.Cut(pair, "=")
		f := Field{In: InBody, Name: strings.TrimLeft(name, ".?"), Label: name, Value: value, Hidden: name[0] == '.'}
		if name[0] == '?' {
			f.Options = []Option{{Value: value}}
		}
		fields = append(fields, f)
	}
	return fields
}

func TestNearCopy(t *testing.T) {
	for _, c := range []struct {
		a, b string
		near bool
	}{
		{"name=Acme&.csrf=1&.ts=1700000000", "name= ACME&.csrf=2&.ts=1700000099", true},
		{"ref=A&qty=100", "ref=A.&qty=99", true},
		{"name=Acme&note=&?prio=1", "name=Acme&note=please&?prio=1", true},
		{"text=close the books for March by Friday", "text=Please close the books for March by Friday!", true},
		{"ref=PO-1001&qty=1&?prio=1", "ref=PO-1002&qty=1&?prio=1", false},
		{".id=5&.do=delete", ".id=6&.do=delete", false},
		{".issue=5&text=Thanks", ".issue=6&text=Thanks", false},
		{"subject=Printer&?a=1&?b=1&?c=1&?d=1", "subject=Network&?a=1&?b=1&?c=1&?d=1", false},
		{"?customer=1&qty=3", "?customer=2&qty=3", false},
	} {
		if got := NearCopy(form(c.a), form(c.b)); got != c.near {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
	}
}
