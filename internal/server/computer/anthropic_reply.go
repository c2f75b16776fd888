package computer

import (
	"cmp"
	"strings"
	"unicode"

	"interlock/api"
	"interlock/internal/server/toolset"
)

func textBlock(text string) object { return object{"type": "text", "text": text} }

func imageBlock(shot *api.Screenshot) object {
	return object{"type": "image", "source": object{"type": "base64", "media_type": shot.Type, "data": shot.Data}}
}

// writeAnthropic always shows the screen, since the next turn's points are checked against it.
func writeAnthropic(calls []*call, r *api.Result) (reply []any) {
	var after []any
	shown := r.Screenshot == nil
	for i, c := range calls {
		var shot *api.Screenshot
		switch last := i == len(calls)-1; {
		case c.outcome != done || r.Screenshot == nil || c.isAboutTabs():
		case c.pictured && c.region != nil:
			if shot = zoom(r.Screenshot, *c.region); shot == nil {
				c.outcome, c.text = failed, "That region is outside the screenshot.\n"+c.text
			}
		case c.pictured || last && !shown:
			shot, shown = r.Screenshot, true
		}
		if c.isAboutTabs() && c.outcome == done && c.text != "" {
			after = append(after, textBlock(c.text))
		}
		reply = append(reply, c.toolResult(shot, r, i == len(calls)-1))
	}
	if !shown { // an error's result takes only text
		after = append(after, textBlock("The screen now:"), imageBlock(r.Screenshot))
	} else if len(calls) == 0 {
		after = append(after, textBlock(words.Text(r)))
	}
	return append(reply, after...)
}

// isAboutTabs reports whether the call's result must be the list of tabs, and nothing else.
func (c *call) isAboutTabs() bool { return c.toolset == "browser" && strings.Contains(c.name, "_tab") }

func (c *call) toolResult(shot *api.Screenshot, r *api.Result, last bool) object {
	result := object{"type": "tool_result", "tool_use_id": c.id}
	if c.toolset != "" {
		result["toolset_name"] = c.toolset
	}
	var content []object
	switch {
	case c.outcome == skipped && c.toolset == "browser":
		content = append(content, textBlock("Not executed: an earlier action in this turn failed."))
	case c.outcome == skipped: // the model is trained on these words
		content = append(content, textBlock("Not executed: an earlier computer action in this turn failed."))
	case c.outcome == done && c.isAboutTabs():
	case shot == nil || c.text != "":
		content = append(content, textBlock(cmp.Or(c.text, "OK")))
	}
	if shot != nil {
		content = append(content, imageBlock(shot))
	}
	if c.outcome != done {
		result["is_error"] = true
	} else if c.isAboutTabs() || c.toolset == "browser" && last {
		content = append(content, browserState(r))
	}
	result["content"] = content
	return result
}

// browserState gives no titles, since they would reach the model outside the fence.
func browserState(r *api.Result) object {
	var tabs []object
	for _, tab := range toolset.Tabs(r) {
		tabs = append(tabs, object{"tab_id": tabID(tab), "title": "", "url": plainURL(tab.URL), "active": tab == currentTab(r)})
	}
	return object{"type": "browser_state", "tabs": tabs}
}

// plainURL is for the places where a vendor wants an address by itself.
func plainURL(url string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			return -1
		}
		return r
	}, url)
}
