package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

func (b *Browser) planDialog(t *tab, a surface.Action) (surface.Plan, error) {
	b.mu.Lock()
	d := t.dialog
	b.mu.Unlock()
	if d == nil {
		return surface.Plan{}, fault.New(fault.NotActionable, "no dialog is open").Next("Look at the fresh view.")
	}
	plan := surface.Plan{Dialog: d, Element: surface.Element{Role: "dialog", Name: strings.TrimSpace(d.Text)}, Controls: b.controls}
	plan.Run = func(ctx context.Context) error { return b.answer(ctx, t, d, *a.Accept, a.Typed()) }
	return plan, nil
}

func (b *Browser) cancelDialog(ctx context.Context, t *tab) error {
	b.mu.Lock()
	d := t.dialog
	if d != nil {
		b.notice("dialog_cancelled", "the open dialog %q was cancelled", d.Text)
	}
	b.mu.Unlock()
	if d == nil {
		return nil
	}
	return b.answer(ctx, t, d, false, "")
}

func (b *Browser) answer(ctx context.Context, t *tab, d *surface.Dialog, accept bool, text string) error {
	b.mu.Lock()
	if accept && d.Kind == "beforeunload" {
		t.announced[t.main] = time.Now().Add(announcedTimeout)
	}
	b.mu.Unlock()
	_, err := await(ctx, b, nil, send(b.conn, t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text}))
	if err != nil {
		return stale(err)
	}
	return b.until(ctx, func() (bool, time.Time) { return t.dialog != d, time.Time{} })
}
