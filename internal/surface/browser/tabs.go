package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const maxTabs = 8

// tabLines lists the tabs, if there are several.
func (b *Browser) tabLines() (lines []surface.Line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tabs {
		line := fmt.Sprintf("browser-tab %d %q", t.number, fault.Clip(t.url, 80))
		if t == b.current {
			line += " current"
		}
		if len(b.tabs) > 1 {
			lines = append(lines, surface.Line{Text: line})
		}
	}
	return lines
}

func (b *Browser) planTab(a surface.Action) (run, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.number == a.Tab || a.Tab == 0 && t == b.current })
	if i < 0 || a.Close && len(b.tabs) == 1 {
		return nil, fault.New(fault.NotActionable, "there is no such tab, or it is the last").Next("A view lists the tabs when there are several.")
	}
	t := b.tabs[i]
	return func(ctx context.Context) error {
		if a.Close {
			send(b.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.main)})
			return b.until(ctx, func() (bool, time.Time) { return !slices.Contains(b.tabs, t), time.Time{} })
		}
		b.mu.Lock()
		b.current = t
		b.mu.Unlock()
		_, err := call(ctx, t, t.session, page.BringToFront, cdp.Empty{})
		return err
	}, nil
}

func (t *tab) back(ctx context.Context) error {
	history, err := call(ctx, t, t.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	if history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
		return fault.New(fault.NotActionable, "there is no page to go back to").Next("Navigate instead.")
	}
	t.browser.mu.Lock()
	t.announced[t.main] = time.Now().Add(announcedTimeout)
	t.browser.mu.Unlock()
	_, err = call(ctx, t, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
	return err
}
