package toolset

import (
	"fmt"
	"strings"

	"interlock/api"
)

// A Tab is one of a browser's tabs.
type Tab struct {
	// Number is what the tab action takes. It is 0 for an only tab, which a view does not list.
	Number  int
	URL     string
	Current bool
}

// Tabs reads the tabs from the head of a whole view.
func Tabs(r *api.Result) (tabs []Tab) {
	for line := range strings.Lines(r.View) {
		tab := Tab{Current: strings.HasSuffix(strings.TrimSpace(line), `" current`)}
		if _, err := fmt.Sscanf(line, "browser-tab %d %q", &tab.Number, &tab.URL); err != nil {
			break
		}
		tabs = append(tabs, tab)
	}
	if len(tabs) < 2 {
		return []Tab{{URL: r.URL, Current: true}}
	}
	return tabs
}
