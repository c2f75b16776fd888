package computer

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/jpeg" // a surface's screenshots
	"image/png"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/draw"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
)

const maxLists = 200

var listLine = regexp.MustCompile(`(?m)^ *(?:combobox|listbox) .*?\[ref=(\w+)\].* options=`)

// look answers the reads that follow the turn's last action, and ends with the screenshot that the next turn rests on.
func (t *turn) look(ctx context.Context) {
	first := 0
	for i, c := range t.calls {
		if len(c.actions) > 0 {
			first = i + 1
		}
	}
	for i, c := range t.calls {
		switch {
		case i < first && (c.read != nil || c.pictured):
			c.text, c.pictured = "Not taken: the screen is shown after this turn's last action.", false
		case c.read != nil && t.result.Error == nil:
			t.read(ctx, c)
		}
	}
	r := t.observe(ctx, api.ObserveArgs{Screenshot: true})
	if r.Error != nil && r.Observation == 0 { // a dialog, for one, keeps a page from being drawn
		t.result.Notices = append(t.result.Notices, r.Error.Notice())
		r = t.observe(ctx, api.ObserveArgs{})
	}
	if t.result.Error == nil && t.result.Effect == nil {
		t.result.Error = r.Error
	}
	t.result.Observation, t.result.URL, t.result.View, t.result.Cursor, t.result.Screenshot = r.Observation, r.URL, r.View, r.Cursor, r.Screenshot
	if t.seen.Observation = r.Observation; strings.HasPrefix(r.URL, "http") || strings.HasPrefix(r.URL, "about:") {
		t.seen.Tab = tabID(currentTab(r))
	}
	if slices.ContainsFunc(t.result.Notices, func(n fault.Notice) bool { return n.Code == "dialog_open" || n.Code == "dialog_cancelled" }) {
		t.seen.Dialog = true
	}
	if r.Screenshot != nil {
		size, _, _ := image.DecodeConfig(bytes.NewReader(r.Screenshot.Data)) // with no size, a point on the grid is refused
		t.seen.Width, t.seen.Height = size.Width, size.Height
	}
}

// observe keeps in the turn's result whatever else a look brings.
func (t *turn) observe(ctx context.Context, args api.ObserveArgs) *api.Result {
	args.InSession = t.in
	r, all := t.tools.With(ctx, api.ToolObserve, args), t.result
	all.Notices, all.Downloads = append(all.Notices, r.Notices...), append(all.Downloads, r.Downloads...)
	if all.Paused, all.Ended = r.Paused, r.Ended; r.Session != "" {
		all.Session = r.Session
	}
	if r.Effect != nil && (all.Effect == nil || all.Effect.ID != r.Effect.ID) {
		if e := all.Effect; e != nil {
			all.Notices = append(all.Notices, fault.Notice{Code: "effect", Message: fmt.Sprintf("%s is %s, and the page then made another write", e.ID, e.State)})
		}
		all.Effect, all.Effects = r.Effect, r.Effects
	}
	return r
}

func (t *turn) read(ctx context.Context, c *call) {
	var r *api.Result
	if c.read.Find != "" {
		r = t.find(ctx, c.read.Find)
	} else {
		r = t.observe(ctx, *c.read)
	}
	if c.text = words.Text(&api.Result{URL: r.URL, View: r.View, Error: r.Error}); r.Error != nil {
		c.outcome = failed
	}
	for _, list := range listLine.FindAllStringSubmatch(r.View, -1) {
		if !slices.Contains(t.seen.Lists, list[1]) {
			t.seen.Lists = append(t.seen.Lists[max(0, len(t.seen.Lists)-maxLists):], list[1])
		}
	}
}

func currentTab(r *api.Result) toolset.Tab {
	tabs := toolset.Tabs(r)
	return tabs[max(0, slices.IndexFunc(tabs, func(tab toolset.Tab) bool { return tab.Current }))]
}

func tabID(tab toolset.Tab) string { return strconv.Itoa(max(1, tab.Number)) }

// picture returns the screenshot or, for a vendor that must have one when there is none, a black one.
func picture(r *api.Result) *api.Screenshot {
	if r.Screenshot != nil {
		return r.Screenshot
	}
	return encode(image.NewGray(image.Rect(0, 0, 64, 64)))
}

// zoom enlarges a region of a screenshot, which has been masked already. It returns nil if the region is not in it.
func zoom(shot *api.Screenshot, region image.Rectangle) *api.Screenshot {
	whole, _, err := image.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return nil
	}
	size := whole.Bounds().Size()
	if region = region.Intersect(whole.Bounds()); region.Empty() {
		return nil
	}
	scale := min(float64(size.X)/float64(region.Dx()), float64(size.Y)/float64(region.Dy()))
	enlarged := image.NewRGBA(image.Rect(0, 0, int(float64(region.Dx())*scale), int(float64(region.Dy())*scale)))
	draw.BiLinear.Scale(enlarged, enlarged.Bounds(), whole, region, draw.Src, nil)
	return encode(enlarged)
}

func encode(picture image.Image) *api.Screenshot {
	var data bytes.Buffer
	_ = png.Encode(&data, picture) // to memory
	return &api.Screenshot{Type: "image/png", Data: data.Bytes()}
}
