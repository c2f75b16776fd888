package browser

import "testing"

func TestSameValue(t *testing.T) {
	for asked, c := range map[string]struct{ same, different []string }{
		"1234.50":         {[]string{"1,234.50", "1234.5", "$1,234.50", "1.234,50 €", "1\u202f234,50", "CHF 1’234.50", "1,234.500"}, []string{"123450", "123,450", "123.450", "123,450.00", "1,234", "1235", "-1,234.50", "1234.51", "101,234.50", "12.34.50", ""}},
		"1234,50":         {[]string{"1.234,50", "1,234.50"}, []string{"123,450.00", "123450"}},
		"1234":            {[]string{"1,234", "1,234.00", "1234 kg", "１２３４"}, []string{"1.234", "12.34", "123", "12340", "(1,234)"}},
		"1234567":         {[]string{"1,234,567", "1.234.567", "12,34,567", "123-4567"}, []string{"12,345.67"}},
		"1.500":           {[]string{"1.5", "1.50"}, []string{"1,500", "1500", "1.500,00"}},
		"1,500":           {[]string{"1500", "1,500.00"}, []string{"1.500", "1,50"}},
		"-5":              {[]string{"−5.00", "-$5", "$-5", "(5.00)", "5-"}, []string{"5", "5.00"}},
		"0":               {[]string{"0.00"}, []string{"060", ""}},
		"00120":           {[]string{"001 20"}, []string{"120", "1.20"}},
		"12 kg":           {[]string{"12.0 kg"}, []string{"1.2 kg", "12", "12 lb"}},
		"5551234567":      {[]string{"(555) 123-4567", "+1 (555) 123-4567", "555.123.4567"}, []string{"(555) 123-456_", "(555) 123-4576", "(155) 512-3456"}},
		"(555) 123-4567":  {[]string{"5551234567", "555-123-4567"}, []string{"555123456"}},
		"fi2112345600":    {[]string{"FI21 1234 5600"}, []string{"2112345600"}},
		"2031-03-28":      {[]string{"2031/03/28", "28.3.2031", "03/28/2031", "Mar 28, 2031", "2031年3月28日"}, []string{"20/31/0328", "2031-03-27", "20310328"}},
		"1/2/2031":        {[]string{"01/02/2031"}, []string{"12/20/31", "02/01/2031"}},
		"9:30":            {[]string{"09:30"}, []string{"93:0", "930", "9:30 pm"}},
		"O'Brien Ltd":     {[]string{"O’BRIEN LTD", " O'Brien  Ltd "}, []string{"OBrien Ltd", "O'BrienLtd", "O'Brien"}},
		"a.b@example.com": {nil, []string{"ab@example.com", "a.bexample.com"}},
		"Zoë 日本":          {[]string{"Zoe\u0308 日本"}, []string{"Zo 日本", "Zoe 日本", "Zoë"}},
		"":                {[]string{"(___) ___-____", "$0.00", "+7 (___)"}, []string{"10", "old"}},
	} {
		for _, held := range c.same {
			if !sameValue(held, asked, notation{Language: "en"}) {
				t.Errorf("%q should count as %q", held, asked)
			}
		}
		for _, held := range c.different {
			if sameValue(held, asked, notation{Language: "en"}) {
				t.Errorf("%q should not count as %q", held, asked)
			}
		}
	}
}
