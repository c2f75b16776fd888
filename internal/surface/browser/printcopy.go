package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
)

// sealedPage keeps a copy from loading anything.
const sealedPage = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:">`

// print opens a copy where it has no scripts, no cookies and no network, and returns it as a PDF.
func (b *Browser) print(html string) (pdf []byte, err error) {
	ctx, cancel := context.WithTimeout(b.life, maxPrinting*printTimeout)
	defer cancel()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.printer.waiting--
	}()
	if b.config.Scrub != nil {
		html = b.config.Scrub(html)
	}
	err = b.inOwnPage(ctx, func(p ownPage) error {
		ctx, cancel := context.WithTimeout(ctx, printTimeout)
		defer cancel()
		send(b.conn, p.session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		_, err := await(ctx, b, nil, send(b.conn, p.session, page.SetDocumentContent, page.SetDocumentContentParams{FrameID: p.frame, HTML: sealedPage + html}))
		printed, printErr := await(ctx, b, nil, send(b.conn, p.session, page.PrintToPDF, page.PrintToPDFParams{PreferCSSPageSize: new(true)}))
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("printing it takes more than %s", printTimeout)
		case len(printed.Data) > maxDownload:
			return errors.New("it is too large")
		}
		pdf = printed.Data
		return cmp.Or(err, printErr)
	})
	return pdf, err
}
