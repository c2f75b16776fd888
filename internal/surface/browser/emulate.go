package browser

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

// window returns the viewport's size.
func (b *Browser) window() (width, height float64) {
	return float64(cmp.Or(b.config.Browser.Width, surface.Width)), float64(cmp.Or(b.config.Browser.Height, surface.Height))
}

// emulate applies the session's settings to a tab, or to one of its frames in another process.
// They are not flags, since a spare browser starts before its target is known.
func (b *Browser) emulate(t *tab, session target.SessionID) {
	settings := b.config.Browser
	language := cmp.Or(settings.Language, sandbox.Language())
	agent := emulation.SetUserAgentOverrideParams{UserAgent: settings.UserAgent, AcceptLanguage: surface.AcceptedLanguages(language)}
	if agent.UserAgent == "" { // client hints would contradict any other
		agent.UserAgent, agent.UserAgentMetadata = surface.UserAgent(b.userAgent), clientHints(b.userAgent)
	}
	send(b.conn, session, emulation.SetUserAgentOverride, agent)
	if language != "" {
		send(b.conn, session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: language})
	}
	if settings.TimeZone != "" {
		send(b.conn, session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: settings.TimeZone})
	}
	if width, height := b.window(); session == t.session {
		send(b.conn, session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: int64(width), Height: int64(height), ScreenWidth: int64(width), ScreenHeight: int64(height), DeviceScaleFactor: 1,
		})
	}
}

func clientHints(userAgent string) *emulation.UserAgentMetadata {
	_, version, _ := strings.Cut(userAgent, "Chrome/")
	major, _, _ := strings.Cut(version, ".")
	return &emulation.UserAgentMetadata{
		Brands:   []*emulation.UserAgentBrandVersion{{Brand: "Chromium", Version: major}, {Brand: "Interlock", Version: "1"}},
		Platform: map[string]string{"linux": "Linux", "darwin": "macOS"}[runtime.GOOS],
	}
}
