package browser

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"interlock/internal/surface"
)

// How long each thing is waited for. None is a sleep: each ends when its thing does.
const (
	announcedTimeout = 500 * time.Millisecond // a navigation that the page asked for, and that may be refused
	readTimeout      = time.Second            // a fetch that may be a long poll
	writeTimeout     = 5 * time.Second        // a passed write, a script, or a frame
	loadTimeout      = 2 * time.Second        // images and the like, once the page is parsed
	unreadTimeout    = 25 * time.Millisecond  // a body that has arrived whole
	messageTimeout   = 40 * time.Millisecond  // a socket's message on its way to the exit
	settleTimeout    = 10 * time.Second       // everything but the page itself
)

const maxAnswered = 1000

type request struct {
	method, url     string
	frame           cdp.FrameID
	loader          cdp.LoaderID
	document        bool
	hasBody         bool
	answered        bool
	delivered       bool
	wasHeld         bool
	isXHR           bool
	synchronous     bool // the page's script waits for it, and so answers nothing
	began, deadline time.Time
}

// An activity is what a tab is in the middle of.
type activity struct {
	requests  map[string]*request
	announced map[cdp.FrameID]time.Time
	loading   time.Time       // when to stop waiting for the page to load; zero once it has
	polls     map[string]bool // addresses that have timed out before
	answered  map[string]bool // requests for data that have been answered, by method and address
	hasSocket bool            // the page has opened a WebSocket
	messaging time.Time       // when to stop waiting for its message
	started   int             // counts all that was begun
	lastEvent time.Time       // when the last event came

	downloading bool // a download has begun since the page was last at rest
}

func newActivity() activity {
	return activity{requests: map[string]*request{}, announced: map[cdp.FrameID]time.Time{}, polls: map[string]bool{}, answered: map[string]bool{}}
}

func withoutQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path
}

func (a *activity) track(method string, e event, isMain bool, now time.Time) {
	a.lastEvent = now
	switch method {
	case "Page.frameRequestedNavigation":
		if e.Disposition == "currentTab" && strings.HasPrefix(e.URL, "http") {
			a.announced[e.FrameID] = now.Add(announcedTimeout)
			a.started++
		}
	case "Network.webSocketCreated":
		a.hasSocket = true
	case "Network.webSocketFrameSent":
		if now.After(a.messaging.Add(messageTimeout)) { // a page that never stops talking still comes to rest
			a.messaging = now.Add(messageTimeout)
			a.started++
		}
	case "Network.requestWillBeSent":
		a.begin(e, isMain, now)
	case "Network.responseReceived":
		if r := a.requests[e.RequestID]; r != nil && (e.Type == "XHR" || e.Type == "Fetch") && len(a.answered) < maxAnswered {
			a.answered[r.method+" "+withoutQuery(r.url)] = true
		}
		if r := a.requests[e.RequestID]; r != nil && e.Response.MimeType == "text/event-stream" {
			delete(a.requests, e.RequestID)
		} else if r != nil && e.Type == "Fetch" {
			r.answered = true
		} else if r != nil {
			r.hasBody = e.Response.Status != http.StatusNoContent
		}
	case "Network.loadingFinished", "Network.loadingFailed":
		// An answered navigation is over only when its page has replaced the old one.
		if r := a.requests[e.RequestID]; r != nil && (!r.document || method == "Network.loadingFailed") {
			if r.document && r.hasBody { // it is turning into a download
				a.announced[r.frame] = now.Add(announcedTimeout)
			}
			delete(a.requests, e.RequestID)
		}
	case "Page.domContentEventFired":
		if !a.loading.IsZero() {
			a.loading = now.Add(loadTimeout)
		}
	case "Page.loadEventFired":
		a.loading = time.Time{}
	case "Page.frameStoppedLoading":
		maps.DeleteFunc(a.requests, func(_ string, r *request) bool { return r.document && r.frame == e.FrameID })
		if isMain {
			a.loading = time.Time{}
		}
	}
}

func (a *activity) begin(e event, isMain bool, now time.Time) {
	r := &request{method: e.Request.Method, url: e.Request.URL, frame: e.FrameID, loader: e.LoaderID, document: e.Type == "Document", isXHR: e.Type == "XHR"}
	timeout := writeTimeout
	switch e.Type {
	case "Document":
		if delete(a.announced, e.FrameID); isMain {
			timeout = hangTimeout
		}
	case "Script", "Stylesheet":
		if e.LoaderID == "" { // a worker's script, whose end is reported to the worker
			return
		}
	case "XHR", "Fetch", "Ping":
		if a.polls[withoutQuery(r.url)] {
			timeout = 50 * time.Millisecond // enough to be held
		} else if r.method == "GET" {
			timeout = readTimeout
		}
	default:
		return
	}
	if strings.HasPrefix(r.url, "http") {
		r.began, r.deadline = now, now.Add(timeout)
		a.requests[e.RequestID] = r
		a.started++
	}
}

// committed forgets what belonged to the document that a frame has left.
func (a *activity) committed(frame cdp.FrameID, loader cdp.LoaderID, isMain bool) {
	delete(a.announced, frame)
	maps.DeleteFunc(a.requests, func(_ string, r *request) bool {
		return (isMain || r.frame == frame) && (r.document || r.loader != loader)
	})
	if isMain {
		a.loading, a.hasSocket = time.Now().Add(settleTimeout), false
		a.started++
	}
}

// busyUntil returns when to look again, or the zero time if nothing is worth waiting for.
func (t *tab) busyUntil(now time.Time) (next time.Time) {
	consider := func(deadline time.Time) {
		if deadline.After(now) && (next.IsZero() || deadline.Before(next)) {
			next = deadline
		}
	}
	held := false
	for _, r := range t.requests {
		// A fetch whose body the page never reads is never reported as finished.
		if r.answered && !t.browser.config.Exit.Relays(r.method, r.url) {
			r.answered, r.wasHeld, r.deadline = false, false, now.Add(unreadTimeout)
			r.delivered = true
		}
		switch {
		case !r.delivered && t.browser.config.Exit.Holds(r.method, r.url):
			// Its time starts when the exit lets it go.
			held, r.wasHeld = true, true
		case r.wasHeld:
			r.wasHeld, r.deadline = false, now.Add(writeTimeout)
			consider(r.deadline)
		case r.deadline.After(now):
			consider(r.deadline)
		case !r.document && !r.delivered:
			t.polls[withoutQuery(r.url)] = true
		}
	}
	for _, deadline := range t.announced {
		consider(deadline)
	}
	consider(t.messaging)
	if !held {
		consider(t.loading)
	}
	return next
}

// An actionCount counts actions, and those of them that put text in a field which stayed where it was.
type actionCount struct{ actions, typedInPlace int }

func (t actionCount) onlyTyped() bool { return t.actions > 0 && t.typedInPlace == t.actions }

// Settle returns when the page has nothing under way and has stopped changing, or is blocked.
func (b *Browser) Settle(ctx context.Context, mode surface.Patience) error {
	err := b.settle(ctx, mode)
	t := b.tab()
	b.mu.Lock()
	waits := t.blocked() || t.holdsAny()
	b.mu.Unlock()
	if err == nil && mode == surface.Stillness && !waits {
		_ = b.awaitData(ctx, t) // a page that never rests is acted on as it is
	}
	return err
}

func (b *Browser) settle(ctx context.Context, mode surface.Patience) error {
	deadline := time.Now().Add(settleTimeout)
	for round := 0; ; round++ {
		t, started, blocked := b.tab(), 0, false
		err := b.until(ctx, func() (bool, time.Time) {
			now := time.Now()
			again := t.busyUntil(now)
			started, blocked = t.started, t.blocked()
			if t != b.current {
				blocked = false
				return true, time.Time{}
			}
			if again.IsZero() && (len(b.downloads) > 0 || !t.ready) {
				again = deadline
			}
			if t.navigation() == nil && again.After(deadline) {
				again = deadline
			}
			return blocked || !again.After(now), again
		})
		if err == nil && t != b.tab() && round < 8 {
			continue
		}
		if err != nil || blocked || mode == surface.Requests {
			return err
		}
		var rest struct {
			StillAt  int64
			Download string
		}
		err = t.inMain(ctx, func(w *world) error { return w.call(ctx, &rest, "quiet", b.unsettled.onlyTyped()) })
		b.unsettled = actionCount{}
		if err != nil && !isGone(err) && !errors.Is(err, errBlocked) {
			return err
		}
		b.mu.Lock()
		t.awaitDownload(rest.Download)
		// What began meanwhile needs no further frame if it was over before that one.
		over := t.started == started || t.lastEvent.UnixMilli() < rest.StillAt && t.busyUntil(time.Now()).IsZero()
		quiet := err == nil && over && t == b.current && len(b.downloads) == 0
		b.mu.Unlock()
		// A page that fetches without pause never comes to rest.
		if quiet || round == 8 || time.Now().After(deadline) {
			return nil
		}
	}
}
