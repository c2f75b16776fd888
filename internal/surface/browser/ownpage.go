package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// An ownPage is a blank page of Interlock's, which shares no cookies or storage with the app's.
type ownPage struct {
	browser *Browser
	session target.SessionID
	frame   cdp.FrameID
}

// inOwnPage opens one for as long as do runs. One is open at a time.
func (b *Browser) inOwnPage(ctx context.Context, do func(ownPage) error) error {
	b.ownTurn.Lock()
	defer b.ownTurn.Unlock()
	place, err := await(ctx, b, nil, send(b.conn, "", target.CreateBrowserContext, target.CreateBrowserContextParams{}))
	if err != nil {
		return err
	}
	b.mu.Lock()
	b.ownContext = place.BrowserContextID
	b.mu.Unlock()
	defer send(b.conn, "", target.DisposeBrowserContext, target.DisposeBrowserContextParams(place))
	opened, err := await(ctx, b, nil, send(b.conn, "", target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: place.BrowserContextID}))
	if err != nil {
		return err
	}
	attached, err := await(ctx, b, nil, send(b.conn, "", target.AttachToTarget, target.AttachToTargetParams{TargetID: opened.TargetID, Flatten: new(true)}))
	if err != nil {
		return err
	}
	return do(ownPage{b, attached.SessionID, cdp.FrameID(opened.TargetID)})
}
