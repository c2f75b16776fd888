package browser

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/surface"
)

const (
	printedName = "printed.pdf"
	// maxPrinted bounds a page's copy, with its pictures, and maxPrinting how many wait to be printed.
	maxPrinted   = 16 << 20
	maxPrinting  = 4
	printTimeout = 15 * time.Second
	slipTime     = 3 * time.Second
)

//go:embed print.bundle.js
var printBundle string

// printHook runs in the isolated world of each frame, and logs a copy of the page as it is printed.
//
// Two kinds of pop-up print with no event: one that a script wrote, which has lost its listeners, and one that closes while it
// loads. So they log a draft, which counts if they close at once. A written frame gets its listeners back from its parent.
const printHook = `globalThis[Symbol.for('print')] = %s;
(globalThis[Symbol.for('listen')] ??= (() => {
  const log = (kind) => {
    const {mark, masks, wanted} = globalThis[Symbol.for('print')];
    let copy = '';
    try { if (wanted) copy = (() => {'use strict'; %s; return printing.copyForPrint(masks ?? []) })() } catch {}
    console.debug(mark + kind + (copy.length > %d ? '' : copy));
  };
  const isPopup = () => window === top && opener;
  const printed = () => log('');
  const loaded = () => isPopup() && /\bprint\s*\(/.test(document.documentElement.outerHTML) && log('draft');
  const frameLoaded = (event) => { try { event.target.contentWindow[Symbol.for('listen')]() } catch {} };
  const written = new MutationObserver((changes) => {
    listen();
    if (isPopup() && changes.some((change) => change.removedNodes.length)) log('draft');
  });
  const listen = () => {
    addEventListener('beforeprint', printed);
    for (const type of ['load', 'pageshow']) addEventListener(type, loaded);
    EventTarget.prototype.addEventListener.call(document, 'load', frameLoaded, true);
    written.observe(document, {childList: true});
  };
  return listen;
})())()`

// The deprecated Console domain gives messages without Runtime.enable, which pages can detect.
var enableConsole = cdp.Command[cdp.Empty, struct{}]{Method: "Console.enable"}

// A printer turns the pages that call window.print() into downloads.
type printer struct {
	// mark begins what the hook and the observer log. No page can know it.
	mark    string
	waiting int // the browser's mutex guards it
}

func (b *Browser) watchPrinting(t *tab, session target.SessionID) {
	b.mu.Lock()
	settings, _ := json.Marshal(map[string]any{"mark": b.printer.mark, "masks": b.config.Mask, "wanted": b.config.Download != nil}) // plain data
	b.mu.Unlock()
	send(b.conn, session, enableConsole, cdp.Empty{})
	send(b.conn, session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: fmt.Sprintf(printHook, settings, printBundle, maxPrinted), WorldName: worldName(t.main), RunImmediately: new(true),
	})
}

func (b *Browser) consoleMessage(m message) {
	var logged struct{ Message struct{ Text string } }
	_ = json.Unmarshal(m.Params, &logged) // or it is not the hook's
	html, isCopy := strings.CutPrefix(logged.Message.Text, b.printer.mark)
	if !isCopy {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch t := b.sessions[m.Session]; {
	case t == nil:
	case strings.HasPrefix(html, "message"):
		b.passing.add(strings.TrimPrefix(html, "message"))
	case !strings.HasPrefix(html, "draft"):
		t.slip = slip{printed: true}
		b.beginPrinting(html)
	case !t.slip.printed:
		t.slip = slip{draft: strings.TrimPrefix(html, "draft"), until: time.Now().Add(slipTime)}
	}
}

// A slip is a pop-up that may have printed with no event. Its draft is printed if it closes itself in time.
type slip struct {
	draft   string
	until   time.Time
	printed bool
}

// beginPrinting runs under b.mu.
func (b *Browser) beginPrinting(html string) {
	switch {
	case b.config.Download == nil:
		b.refuseDownload(printedName)
	case html == "" || b.printer.waiting == maxPrinting:
		b.notice("download_denied", "what the page printed was not kept: it is larger than %d MiB, or more than %d pages were printed at once", maxPrinted>>20, maxPrinting)
	default:
		id := rand.Text()
		b.downloads[id] = printedName
		b.printer.waiting++
		go func() {
			data, err := b.print(html)
			b.keep(id, surface.File{Name: printedName, Data: data, Masked: true}, err)
		}()
	}
}
