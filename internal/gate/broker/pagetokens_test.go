package broker

import (
	"strings"
	"testing"

	"interlock/internal/policy/signs"
)

func TestATokenIsMaskedInAnAddress(t *testing.T) {
	const token = "47fad74a5f4e8a9b0c1d2e3f4a5b6c7d"
	for _, query := range []string{
		"token=" + token, "token=" + token + "%2B%5C", "page_csrf=" + token, "code=" + token, token + "=1",
		"next=%2Fa%3Ftoken%3D" + token, "next=%2Fin%3Fto%3D%252Fa%253Ftoken%253D" + token, "_token=47fa%4074a%235f%26q8",
	} {
		var tokens PageTokens
		address := "https://app.test/a?id=1234567890&" + query
		masked := tokens.MaskURL(address)
		if strings.Contains(masked, "47fa") || !strings.Contains(masked, "id=1234567890") {
			t.Errorf("%s: got %s", query, masked)
		}
		if back, _ := tokens.Unmask(masked); back != address {
			t.Errorf("%s: came back as %q", query, back)
		}
	}
}

func TestAKnownTokenIsMaskedAfterAnyEscape(t *testing.T) {
	const token = "47fad74a5f4e8a9b"
	var tokens PageTokens
	tokens.Learn("X-CSRF-Token", token, signs.FromPage)
	for _, before := range []string{"", "t=", "t%3D", "t%253D", `t\u003d`} {
		if got := tokens.Mask(before + token); strings.Contains(got, token) {
			t.Errorf("got %s", got)
		}
	}
}

func TestWhatTheAgentEnteredIsNoToken(t *testing.T) {
	const entered = "47fad74a5f4e8a9b"
	var tokens PageTokens
	tokens.NoteShown("", entered)
	if address := "/a?token=" + entered; tokens.MaskURL(address) != address {
		t.Error("it was masked")
	}
}
