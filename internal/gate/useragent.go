package gate

import (
	"cmp"
	"net/http"
	"strings"

	"interlock/internal/policy"
	"interlock/internal/surface"
)

// applySettings gives a request the target's user agent and language, if it lacks them. The browser
// applies them to pages only, and an app that ties a sign-in to them would turn away its own service worker.
func applySettings(header http.Header, target *policy.Target) {
	builtIn := header.Get("User-Agent")
	if target.Surface != policy.Browser || !strings.Contains(builtIn, "HeadlessChrome/") {
		return
	}
	header.Set("User-Agent", cmp.Or(target.Browser.UserAgent, surface.UserAgent(builtIn)))
	for _, hint := range []string{"Sec-Ch-Ua", "Sec-Ch-Ua-Full-Version-List"} {
		header.Del(hint)
	}
	hosts, _, _ := strings.Cut(header.Get("Accept-Language"), ",")
	languages := surface.AcceptedLanguages(cmp.Or(target.Browser.Language, hosts))
	if strings.Contains(languages, ",") {
		languages += ";q=0.9" // as a page's requests have it
	}
	header.Set("Accept-Language", languages)
}
