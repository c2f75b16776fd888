package browser

import "testing"

func TestAValueThatCanBeReadTwoWays(t *testing.T) {
	for _, c := range []struct {
		asked, held, language, placeholder string
		same                               bool
	}{
		{"2031-04-03", "03/04/2031", "", "", false},
		{"2031-04-03", "04/03/2031", "", "", false},
		{"2031-04-03", "04/03/2031", "en", "", false},
		{"2031-04-03", "04/03/2031", "en-US", "", true},
		{"2031-04-03", "03/04/2031", "en-US", "", false},
		{"2031-04-03", "03/04/2031", "en-GB", "", true},
		{"2031-04-03", "3.4.2031", "fi", "pp.kk.vvvv", true},
		{"2031-04-03", "04.03.2031", "de", "", false},
		{"2031-04-03", "03/04/2031", "en-US", "DD/MM/YYYY", true},
		{"2031-04-03", "04/03/2031", "en-US", "DD/MM/YYYY", false},
		{"2031-04-03", "04/03/2031", "fr", "e.g. 12/31/2030", true},
		{"2031-04-03", "3 Apr 2031", "", "", true},
		{"2031-04-04", "04/04/2031", "", "", true},
		{"1.5", "1,500", "", "", false},
		{"1500", "1,500", "", "", false},
		{"1500", "1,500", "en", "", true},
		{"1.5", "1,500", "en", "", false},
		{"1500", "1,500", "de", "", false},
		{"1.5", "1,500", "de", "", true},
		{"1500", "1.500", "en", "0,00", true},
		{"1.5", "1.500", "", "", true},
		{"1.5", "1.500", "de", "", false},
		{"1500", "1.500", "", "", false},
		{"5", "5k", "en", "", false},
		{"5", "5 Mio.", "de", "", false},
		{"5", "5万", "ja", "", false},
		{"5", "k€ 5", "fr", "", false},
		{"5k", "5 kg", "", "", false},
		{"5", "5,00 zł", "pl", "", true},
		{"5", "5 SEK", "", "", true},
		{"a\nb\nc", "a b c", "", "", false},
		{"a b", "a\nb", "", "", false},
		{"a\nb\nc\n", "a\n\nb\n\nc", "", "", true},
	} {
		if got := sameValue(c.held, c.asked, notation{c.language, c.placeholder}); got != c.same {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestTypedLinesStayLines(t *testing.T) {
	if holdsText("old a b", "a\nb") || !holdsText("title\nold a\n\nb and more", "a\nb") {
		t.Error("line ends do not count")
	}
}
