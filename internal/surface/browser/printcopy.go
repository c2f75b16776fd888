package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// sealedPage keeps a copy from loading anything.
const sealedPage = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:">`

// print opens a copy where it has no scripts, no cookies and no network, and returns it as a PDF.
func (b *Browser) print(html string) ([]byte, error) {
	b.printer.turn.Lock()
	defer b.printer.turn.Unlock()
	ctx, cancel := context.WithTimeout(b.life, printTimeout)
	defer cancel()
	place, err := await(ctx, b, nil, send(b.conn, "", target.CreateBrowserContext, target.CreateBrowserContextParams{}))
	b.mu.Lock()
	b.printer.context = place.BrowserContextID
	b.printer.waiting--
	b.mu.Unlock()
	if err != nil {
		return nil, err
	}
	defer send(b.conn, "", target.DisposeBrowserContext, target.DisposeBrowserContextParams(place))
	opened, err := await(ctx, b, nil, send(b.conn, "", target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: place.BrowserContextID}))
	if err != nil {
		return nil, err
	}
	attached, err := await(ctx, b, nil, send(b.conn, "", target.AttachToTarget, target.AttachToTargetParams{TargetID: opened.TargetID, Flatten: new(true)}))
	if err != nil {
		return nil, err
	}
	if b.config.Scrub != nil {
		html = b.config.Scrub(html)
	}
	session := attached.SessionID
	send(b.conn, session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	_, err = await(ctx, b, nil, send(b.conn, session, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: cdp.FrameID(opened.TargetID), HTML: sealedPage + html}))
	printed, printErr := await(ctx, b, nil, send(b.conn, session, page.PrintToPDF, page.PrintToPDFParams{PreferCSSPageSize: new(true)}))
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("printing it takes more than %s", printTimeout)
	case len(printed.Data) > maxDownload:
		return nil, errors.New("it is too large")
	}
	return printed.Data, cmp.Or(err, printErr)
}
