package browser

import (
	"context"
	"encoding/json"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/lib/chord"
)

// A clipboard reaches the browser's clipboard through a page of our own, so that the app's gets nothing but keys.
type clipboard struct{ ownPage }

const clipboardPage = `document.body.contentEditable = true; document.body.focus();
document.oncopy = (event) => { event.clipboardData.setData('text/plain', globalThis.text); event.preventDefault() };
document.onpaste = (event) => { globalThis.text = event.clipboardData.getData('text/plain'); event.preventDefault() }; ''`

// withClipboard lends do the clipboard, and then puts back the text that it had.
func (b *Browser) withClipboard(ctx context.Context, do func(clipboard) error) error {
	return b.inOwnPage(ctx, func(p ownPage) error {
		c := clipboard{p}
		if _, err := c.evaluate(ctx, clipboardPage); err != nil {
			return err
		}
		kept, err := c.read(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = c.write(ctx, kept) }() // it fails only if the browser has ended
		return do(c)
	})
}

func (c clipboard) evaluate(ctx context.Context, script string) (text string, err error) {
	reply, err := await(ctx, c.browser, nil, send(c.browser.conn, c.session, runtime.Evaluate, runtime.EvaluateParams{Expression: script, UserGesture: new(true)}))
	if err = scriptError(err, reply.ExceptionDetails); err != nil {
		return "", err
	}
	return text, json.Unmarshal(reply.Result.Value, &text)
}

func (c clipboard) write(ctx context.Context, text string) error {
	quoted, _ := json.Marshal(text) // plain data
	_, err := c.evaluate(ctx, "globalThis.text = "+string(quoted)+"; document.execCommand('copy'); ''")
	return err
}

func (c clipboard) read(ctx context.Context) (string, error) {
	paste := keyEvent(chord.Chord{Key: "v", Modifiers: chord.Control})
	paste.Type = "rawKeyDown"
	if _, err := c.evaluate(ctx, "globalThis.text = ''"); err != nil {
		return "", err
	}
	if _, err := await(ctx, c.browser, nil, send(c.browser.conn, c.session, input.DispatchKeyEvent, paste)); err != nil {
		return "", err
	}
	return c.evaluate(ctx, "globalThis.text")
}

// paste waits a frame, since a page may read the clipboard only then.
func (e *element) paste(ctx context.Context, c clipboard, text string) error {
	if err := c.write(ctx, text); err != nil {
		return err
	}
	if err := e.checkKeyboard(ctx); err != nil {
		return err
	}
	if err := e.world.tab.press(ctx, "Control+v"); err != nil {
		return err
	}
	return e.world.call(ctx, nil, "nextFrame")
}
