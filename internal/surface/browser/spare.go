package browser

import (
	"context"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"

	"interlock/internal/surface"
)

// sample has the renderer load its fonts and draw its controls.
const sample = `<h1>Aa</h1><form><label>Aa <input></label><select><option>Aa</select><button>Aa</button></form><table><tr><td><a href="#">Aa</a></table>`

// Warm reads and draws a page of its own, and then forgets it.
func (b *Browser) Warm(ctx context.Context) error {
	t := b.tab()
	show := func(html string) error {
		_, err := call(ctx, t, t.session, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: t.main, HTML: html})
		return err
	}
	if err := show(sample); err != nil {
		return err
	}
	if _, err := b.Observe(ctx, surface.Query{Screenshot: true}); err != nil {
		return err
	}
	clear(b.shown)
	b.nextRef, b.last, b.seen = 1, surface.View{}, ""
	return show("")
}

// Adopt makes the browser a session's.
func (b *Browser) Adopt(config surface.Config) {
	b.mu.Lock()
	b.config = config
	clear(b.current.worlds) // they were not told of the masks
	t := b.current
	b.mu.Unlock()
	b.watchPrinting(t, t.session) // nor was its hook
	b.emulate(t, t.session)
	send(b.conn, "", cdpbrowser.SetDownloadBehavior, b.downloadBehaviour())
	config.Exit.Serve(b.box.Exit)
}
