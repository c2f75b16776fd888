package playwright

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
)

type snapshotArgs struct {
	Target   string  `json:"target,omitempty" jsonschema:"Show only this ref, in full"`
	Cursor   string  `json:"cursor,omitempty" jsonschema:"Carry on from an earlier snapshot"`
	Filename string  `json:"filename,omitempty" jsonschema:"Ignored"`
	Depth    float64 `json:"depth,omitempty" jsonschema:"Ignored"`
	Boxes    bool    `json:"boxes,omitempty" jsonschema:"Ignored"`
}

func (b *browser) snapshot(ctx context.Context, args snapshotArgs) *api.Result {
	return b.observe(ctx, api.ObserveArgs{Ref: args.Target, Cursor: args.Cursor})
}

type findArgs struct {
	Text       string  `json:"text,omitempty"`
	Regex      string  `json:"regex,omitempty" jsonschema:"Only one that is plain text"`
	MaxResults float64 `json:"maxResults,omitempty" jsonschema:"Ignored"`
	Filename   string  `json:"filename,omitempty" jsonschema:"Ignored"`
}

var slashed = regexp.MustCompile(`^/(.*)/[a-z]*$`)

func (b *browser) find(ctx context.Context, args findArgs) *api.Result {
	if (args.Text == "") == (args.Regex == "") {
		return invalid("browser_find needs one of text and regex")
	}
	if args.Text == "" {
		pattern, err := regexp.Compile(slashed.ReplaceAllString(args.Regex, "$1"))
		literal := false
		if err == nil {
			args.Text, literal = pattern.LiteralPrefix()
		}
		if !literal {
			return unsupported("only plain text can be looked for", "Give text, once for each alternative.")
		}
	}
	return b.observe(ctx, api.ObserveArgs{Find: args.Text})
}

type screenshotArgs struct {
	Element  string `json:"element,omitempty"`
	Target   string `json:"target,omitempty" jsonschema:"Ignored"`
	Type     string `json:"type,omitempty" jsonschema:"The picture's own type is used"`
	Scale    string `json:"scale,omitempty" jsonschema:"css and device are the same here"`
	Filename string `json:"filename,omitempty" jsonschema:"Ignored"`
	FullPage bool   `json:"fullPage,omitempty" jsonschema:"Ignored"`
}

func (b *browser) screenshot(ctx context.Context, _ screenshotArgs) *api.Result {
	return b.observe(ctx, api.ObserveArgs{Screenshot: true})
}

type waitArgs struct {
	Time     float64 `json:"time,omitempty" jsonschema:"Seconds, 30 at most; with text or textGone, how long to wait for it"`
	Text     string  `json:"text,omitempty"`
	TextGone string  `json:"textGone,omitempty"`
}

func (b *browser) waitFor(ctx context.Context, args waitArgs) *api.Result {
	switch {
	case args == waitArgs{} || args.Time < 0 || args.Time > 30:
		return invalid("browser_wait_for needs text, textGone, or a time of at most 30 seconds")
	case args.TextGone != "":
		return b.waitUntilGone(ctx, args)
	}
	return b.stage(ctx, api.Action{Kind: "wait", Text: &args.Text, Seconds: args.Time})
}

// waitUntilGone looks again and again, since a session can only wait for text to come.
func (b *browser) waitUntilGone(ctx context.Context, args waitArgs) *api.Result {
	const interval, usual = 500 * time.Millisecond, 10
	patience := time.Duration(cmp.Or(args.Time, usual) * float64(time.Second))
	var notices []fault.Notice
	look := func(text string) (r *api.Result, shown bool) {
		r = b.observe(ctx, api.ObserveArgs{Find: text})
		notices = append(notices, r.Notices...)
		r.Notices = notices
		return r, !strings.HasSuffix(r.View, "(nothing that a person can see matches)")
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(interval) {
		r, waiting := look(args.TextGone)
		if waiting && args.Text != "" && r.Error == nil {
			var came bool
			r, came = look(args.Text)
			waiting = !came
		}
		if r.Error != nil {
			return r
		}
		if !waiting || r.Effect != nil || time.Now().After(deadline) || ctx.Err() != nil {
			if r, _ = look(""); waiting && r.Error == nil && r.Effect == nil {
				r.Error = fault.New(fault.NotFound, "%q did not go in %s", fault.Clip(args.TextGone, 100), patience).Next("Look at the fresh view, or wait longer.")
			}
			return r
		}
	}
}

type tabsArgs struct {
	Action          string `json:"action" jsonschema:"list, select or close"`
	Index           *int   `json:"index,omitempty" jsonschema:"A tab's place in the list, from 0; close takes the current one by default"`
	URL             string `json:"url,omitempty" jsonschema:"Ignored"`
	IsolatedContext string `json:"isolatedContext,omitempty" jsonschema:"Ignored"`
}

func (b *browser) tabs(ctx context.Context, args tabsArgs) *api.Result {
	switch {
	case args.Action == "new":
		return unsupported("only a page can open a tab", "Use browser_navigate.")
	case args.Action != "list" && args.Action != "close" && (args.Action != "select" || args.Index == nil):
		return invalid("browser_tabs needs the action list, close, or select with an index")
	}
	r := b.observe(ctx, api.ObserveArgs{})
	if r.Error != nil {
		return r
	}
	tabs, a := toolset.Tabs(r), api.Action{Kind: "tab", Close: args.Action == "close"}
	if args.Index != nil && args.Action != "list" {
		if *args.Index < 0 || *args.Index >= len(tabs) {
			r.Error = fault.New(fault.NotFound, "there is no tab at index %d", *args.Index).Next("The indexes run from 0 to %d.", len(tabs)-1)
			return r
		}
		a.Tab = tabs[*args.Index].Number
	}
	if a.Tab != 0 || a.Close {
		return b.stage(ctx, a)
	}
	for i, tab := range tabs {
		r.Notices = append(r.Notices, fault.Notice{Code: "tab", Message: fmt.Sprintf("index %d is %q; current: %t", i, tab.URL, tab.Current)})
	}
	return r
}
