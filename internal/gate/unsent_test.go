package gate

import (
	"slices"
	"testing"
)

func TestASentWriteLeavesOtherTextNamed(t *testing.T) {
	const note = `textbox "Note"`
	for name, c := range map[string]struct {
		entries []Entry
		body    string
		want    []string
	}{
		"another field":   {[]Entry{{Field: note, Text: "Call back on Monday"}, {Field: `textbox "Title"`, Text: "Printer"}}, `{"title":"Printer"}`, []string{note}},
		"a shared word":   {[]Entry{{Field: note, Text: "Quarterly sums"}}, `{"title":"Quarterly plan"}`, []string{note}},
		"rich text":       {[]Entry{{Field: note, Text: "Café & thé\nlater"}}, `{"html":"<p>Caf&eacute; &amp; <b>th</b>&eacute;</p><p>later</p>"}`, nil},
		"nested JSON":     {[]Entry{{Field: note, Text: "Café crème"}}, `{"doc":"[\"Caf\\u00e9 cr\\u00e8me\"]"}`, nil},
		"a choice":        {[]Entry{{Field: `combobox "Owner"`, Text: "Accounts team"}, {Field: `checkbox "Urgent"`}}, `{"owner":5}`, nil},
		"date and amount": {[]Entry{{Field: `textbox "Due"`, Text: "3 September 2031"}, {Field: `textbox "Sum"`, Text: "5 euros"}}, `{"due":"2031-09-03","cents":500}`, nil},
		"replaced text":   {[]Entry{{Field: note, Text: "First draft"}, {Field: note, Text: "Final words"}}, `{"note":"Final words"}`, nil},
		"a binary body":   {[]Entry{{Field: note, Text: "Call back"}}, "\x1f\x8b\xff", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			defer r.Act(Cause{Entries: c.entries})()
			held, _ := r.request("POST", "/save", c.body, "Content-Type", "application/json")
			sender, err := held.Connect(t.Context())
			check(t, err)
			_, err = sender.Send(t.Context())
			check(t, err)
			if got := r.TakeUnsent(); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
