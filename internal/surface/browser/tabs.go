package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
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
			b.mu.Lock()
			t.slip = slip{printed: true} // it did not close itself
			b.mu.Unlock()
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

// closeIfBlank closes a tab that was opened only for a download, as a browser does. It runs under b.mu.
func (b *Browser) closeIfBlank(frame cdp.FrameID) {
	if i := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.main == frame }); i > 0 && b.tabs[i].documents == 0 {
		b.tabs[i].announced[frame] = time.Now().Add(chooserTimeout) // so that Settle waits until it has gone
		go send(b.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(frame)})
	}
}

// windowOpened runs under b.mu, just before the window's tab is attached.
func (t *tab) windowOpened(address string) {
	b := t.browser
	switch {
	case b.config.Popups && len(b.tabs) < maxTabs:
		t.announced[""] = time.Now().Add(announcedTimeout)
	case strings.HasPrefix(address, "blob:"):
		t.announced[blobFrame] = time.Now().Add(writeTimeout)
	default:
		b.refusePopup(address)
	}
}

// refusePopup must be called under b.mu.
func (b *Browser) refusePopup(address string) {
	advice := "navigate there, or "
	if !strings.HasPrefix(address, "http") {
		advice = ""
	}
	b.notice("popup_denied", "a pop-up for %q was refused; %s`popups: true` in the policy, or --allow-popups, would admit up to %d tabs", fault.Clip(address, 300), advice, maxTabs)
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
