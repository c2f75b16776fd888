package policy

import (
	"fmt"
	"time"
	_ "time/tzdata" // so that a policy is valid on a host with no zone files too

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/language"
)

// BrowserSettings say how the browser presents itself to pages.
type BrowserSettings struct {
	UserAgent string `yaml:"user_agent" json:",omitempty"`
	Language  string `yaml:"language" json:",omitempty"`
	TimeZone  string `yaml:"time_zone" json:",omitempty"`
	Window    string `yaml:"window" json:",omitempty"`

	width, height int
}

// WindowSize returns zeros if the target sets none.
func (b *BrowserSettings) WindowSize() (width, height int) { return b.width, b.height }

func (b *BrowserSettings) check(at place) {
	if !httpguts.ValidHeaderFieldValue(b.UserAgent) {
		at.key("user_agent").fail("user_agent must be one line of text")
	}
	if b.Language != "" {
		tag, err := language.Parse(b.Language)
		if b.Language = tag.String(); err != nil || tag.IsRoot() {
			at.key("language").fail("language must be one tag, such as de or pt-BR")
		}
	}
	if _, err := time.LoadLocation(b.TimeZone); err != nil || b.TimeZone == "Local" {
		at.key("time_zone").fail("time_zone must be a zone's name, such as Europe/Berlin or UTC")
	}
	if b.Window != "" {
		_, _ = fmt.Sscanf(b.Window, "%dx%d", &b.width, &b.height) // checked below
		if b.Window != fmt.Sprintf("%dx%d", b.width, b.height) || b.width < 800 || b.height < 600 || b.width > 3840 || b.height > 2160 {
			at.key("window").fail("window must be a size from 800x600 to 3840x2160, such as 1920x1080")
		}
	}
}
