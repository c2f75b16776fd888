package browser

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"

	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

// AccountForm looks in the page, and then in its large frames.
func (b *Browser) AccountForm(ctx context.Context) (form *signs.AccountForm, err error) {
	err = b.tab().inMain(ctx, func(w *world) (err error) {
		form, err = b.accountFormIn(ctx, w, 0)
		return err
	})
	return form, err
}

func (b *Browser) accountFormIn(ctx context.Context, w *world, depth int) (*signs.AccountForm, error) {
	var found struct {
		Form   *signs.AccountForm
		Frames []string
	}
	err := w.call(ctx, &found, "accountForm")
	for i := 0; i < len(found.Frames) && found.Form == nil && err == nil && depth < maxFrameDepth; i++ {
		var child *world
		if child, err = b.readable(ctx, w, found.Frames[i]); child != nil {
			found.Form, err = b.accountFormIn(ctx, child, depth+1)
		}
	}
	return found.Form, err
}

// Cookies returns all the browser's cookies. It needs nothing of the page, which may be waiting.
func (b *Browser) Cookies(ctx context.Context) ([]surface.Cookie, error) {
	all, err := await(ctx, b, nil, send(b.conn, "", cdp.Command[cdp.Empty, struct{ Cookies []surface.Cookie }]{Method: storage.GetCookies.Method}, cdp.Empty{}))
	return append([]surface.Cookie{}, all.Cookies...), err
}

// seedStorage fills the storage of one origin before its page's own scripts run. It leaves one that has been used alone.
const seedStorage = `((kept) => {
  if (location.origin !== kept.origin) return;
  for (const [area, items] of [[localStorage, kept.local], [sessionStorage, kept.session]])
    if (!area.length) for (const [name, value] of Object.entries(items ?? {})) area.setItem(name, value);
})(%s)`

// Restore replaces the browser's cookies and storage. With nil cookies, it leaves those alone.
func (b *Browser) Restore(ctx context.Context, cookies []surface.Cookie, kept []surface.Storage) error {
	t := b.tab()
	if cookies != nil {
		if err := b.replaceCookies(ctx, cookies); err != nil {
			return err
		}
	}
	for _, script := range b.seeding {
		send(b.conn, t.session, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: script})
	}
	b.seeding = nil
	for _, one := range kept {
		items, _ := json.Marshal(one) // plain data
		added, err := call(ctx, t, t.session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: fmt.Sprintf(seedStorage, items), WorldName: "interlock-sign-in"})
		if err != nil {
			return err
		}
		b.seeding = append(b.seeding, added.Identifier)
	}
	return nil
}

func (b *Browser) replaceCookies(ctx context.Context, cookies []surface.Cookie) error {
	send(b.conn, "", storage.ClearCookies, storage.ClearCookiesParams{})
	_, err := await(ctx, b, nil, send(b.conn, "", cdp.Command[map[string]any, cdp.Empty]{Method: storage.SetCookies.Method}, map[string]any{"cookies": cookies}))
	return err
}
