package browser

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// A tab is what events have told of one page. Its browser's mutex guards it.
type tab struct {
	browser *Browser
	session target.SessionID
	main    cdp.FrameID
	number  int
	closed  bool
	ready   bool

	url, requested string
	documents      int
	remote         map[cdp.FrameID]target.SessionID // frames in other processes
	worlds         map[cdp.FrameID]*world
	dialog         *surface.Dialog
	chooser        *chooser // set while an upload waits for one
	slip           slip
	dragged        json.RawMessage
	problems       problems
	activity
}

// A chooser is a page's request for files.
type chooser struct {
	session target.SessionID
	input   cdp.BackendNodeID
}

func (t *tab) scene() string { return fmt.Sprint(t.main, t.documents) }

// An event holds the members that we read of any event.
type event struct {
	SessionID  target.SessionID
	TargetInfo struct{ TargetID, Type, URL, BrowserContextID string }
	FrameID    cdp.FrameID
	Frame      struct {
		ID                               cdp.FrameID
		LoaderID                         cdp.LoaderID
		URL, URLFragment, UnreachableURL string
	}
	RequestID string
	LoaderID  cdp.LoaderID
	Request   struct{ Method, URL string }
	Response  struct {
		MimeType string
		Status   int
	}

	Type, URL, Message, Disposition, Reason string
	ErrorText, BlockedReason                string
	Canceled                                bool

	GUID, State, SuggestedFilename string
	ReceivedBytes, TotalBytes      float64
	BackendNodeID                  cdp.BackendNodeID
	Data                           json.RawMessage
}

func (b *Browser) handle(m message) {
	if m.Method == "Page.screencastFrame" {
		b.notePicture(m)
		return
	}
	if m.Method == "Console.messageAdded" {
		b.consoleMessage(m)
		return
	}
	if m.Method == "Runtime.exceptionThrown" || m.Method == "Runtime.consoleAPICalled" {
		b.noteScript(m)
		return
	}
	var e event
	if m.Method == "Network.dataReceived" || strings.HasSuffix(m.Method, "ExtraInfo") || json.Unmarshal(m.Params, &e) != nil {
		return
	}
	defer b.changed.Fire()
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.sessions[m.Session]
	b.watch.note(m.Method)
	switch {
	case m.Method == "Target.attachedToTarget":
		b.attached(t, e)
	case m.Method == "Target.detachedFromTarget":
		b.detached(e.SessionID)
	case strings.HasPrefix(m.Method, "Browser.download"):
		b.downloadEvent(e)
	case t == nil:
	case m.Method == "Page.fileChooserOpened" && t.chooser != nil:
		*t.chooser = chooser{m.Session, e.BackendNodeID}
	case m.Method == "Inspector.targetCrashed" && m.Session == t.session:
		slog.Warn("a page crashed", "browser_said", b.box.Stderr())
		b.fail("the page crashed, or used more memory than a session may")
	default:
		t.handle(m.Method, e)
	}
}

func (b *Browser) attached(parent *tab, e event) {
	t, id := parent, cdp.FrameID(e.TargetInfo.TargetID)
	switch {
	case e.TargetInfo.Type == "worker": // Chromium pauses it at its start, whether or not we attach to it
		go send(b.conn, e.SessionID, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	case parent != nil:
		t.remote[id] = e.SessionID
	case b.ownContext != "" && e.TargetInfo.BrowserContextID == string(b.ownContext):
		go send(b.conn, e.SessionID, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	case b.current == nil || b.config.Popups && len(b.tabs) < maxTabs:
		b.opened++
		t = &tab{
			browser: b, number: b.opened, session: e.SessionID, main: id, url: "about:blank", activity: newActivity(),
			remote: map[cdp.FrameID]target.SessionID{}, worlds: map[cdp.FrameID]*world{},
		}
		if b.current != nil {
			clear(b.current.announced)
			t.announced[id] = time.Now().Add(announcedTimeout)
			b.notice("tab_opened", "the page opened tab %d, which is now the current one", t.number)
		}
		b.tabs, b.current = append(b.tabs, t), t
	case b.current.announced[blobFrame].After(time.Now()):
		go b.closeBlobTab(e.SessionID, target.ID(id), b.current, b.begun)
		return
	default:
		go b.closePopup(e.SessionID, target.ID(id))
		return
	}
	b.sessions[e.SessionID] = t
	go b.prepare(t, e.SessionID)
}

// closePopup lets it run first, since its opener waits for that.
func (b *Browser) closePopup(session target.SessionID, id target.ID) {
	send(b.conn, session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	send(b.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: id})
}

func (b *Browser) prepare(t *tab, session target.SessionID) {
	none := new(int64(0))
	enabled := send(b.conn, session, page.Enable, page.EnableParams{})
	send(b.conn, session, network.Enable, network.EnableParams{MaxTotalBufferSize: none, MaxResourceBufferSize: none, MaxPostDataSize: new(int64(1))})
	send(b.conn, session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	send(b.conn, session, target.SetAutoAttach, autoAttach("iframe", "worker"))
	b.emulate(t, session)
	if session == t.session {
		send(b.conn, session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: inputHooks, WorldName: worldName(t.main)})
		send(b.conn, session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	b.watchPrinting(t, session)
	send(b.conn, session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	if _, err := await(b.life, b, nil, enabled); err != nil || session != t.session {
		return
	}
	// Asked before the renderer has answered anything, this would report it as crashed.
	send(b.conn, session, inspector.Enable, cdp.Empty{})
	b.mu.Lock()
	t.ready = true
	b.mu.Unlock()
	b.changed.Fire()
}

func (b *Browser) detached(session target.SessionID) {
	t := b.sessions[session]
	if t == nil {
		return
	}
	delete(b.sessions, session)
	maps.DeleteFunc(t.remote, func(_ cdp.FrameID, s target.SessionID) bool { return s == session })
	maps.DeleteFunc(t.worlds, func(_ cdp.FrameID, w *world) bool { return w.session == session })
	if session != t.session {
		return
	}
	if time.Now().Before(t.slip.until) {
		b.beginPrinting(t.slip.draft)
	}
	if b.tabs = slices.DeleteFunc(b.tabs, func(other *tab) bool { return other == t }); len(b.tabs) == 0 {
		b.fail("the page closed its window")
	} else if t.closed = true; b.current == t {
		b.current = b.tabs[len(b.tabs)-1]
		b.notice("tab_closed", "tab %d has closed, and tab %d is now the current one", t.number, b.current.number)
	}
}

func (t *tab) handle(method string, e event) {
	switch method {
	case "Page.frameNavigated":
		delete(t.worlds, e.Frame.ID)
		t.committed(e.Frame.ID, e.Frame.LoaderID, e.Frame.ID == t.main)
		if e.Frame.ID == t.main {
			clear(t.worlds)
			t.problems.pageReplaced(e.Frame.LoaderID)
			if t.url = e.Frame.URL + e.Frame.URLFragment; e.Frame.UnreachableURL != "" {
				t.url = e.Frame.UnreachableURL
			}
			t.documents++
		}
	case "Page.navigatedWithinDocument":
		if delete(t.announced, e.FrameID); e.FrameID == t.main {
			t.url = e.URL
		}
	case "Page.frameDetached":
		if delete(t.worlds, e.FrameID); e.Reason != "swap" {
			t.committed(e.FrameID, "", false)
		}
	case "Page.javascriptDialogOpening":
		t.dialogOpened(surface.Dialog{Kind: e.Type, Text: fault.Clip(e.Message, 1000), Page: t.url})
	case "Page.javascriptDialogClosed":
		t.dialog = nil
	case "Page.windowOpen":
		t.windowOpened(e.URL)
	case "Input.dragIntercepted":
		t.dragged = e.Data
	case "Page.fileChooserOpened":
		t.browser.notice("upload_denied", "the page asked for a file, and was given none; use the upload action")
	default:
		if method == "Network.requestWillBeSent" && e.Type == "Document" && e.FrameID == t.main {
			t.requested = e.Request.URL
		}
		r := t.requests[e.RequestID]
		t.problems.note(method, e, r, r != nil && r.document && r.frame == t.main)
		t.track(method, e, e.FrameID == t.main, time.Now())
	}
}

func (t *tab) dialogOpened(d surface.Dialog) {
	b := t.browser
	if d.Kind == "beforeunload" {
		d.Text = "Leave this page? Changes that you made may not be saved."
	}
	answer := b.config.Dialog(d)
	if answer == surface.LeaveOpen {
		t.dialog = &d
		return
	}
	go send(b.conn, t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: answer == surface.Accept})
}

// blocked reports whether the page will answer nothing until someone else acts.
func (t *tab) blocked() bool {
	return t.closed || t.dialog != nil || t.waitsAtExit(t.main) || slices.ContainsFunc(t.heldXHRs(), func(r *request) bool { return r.synchronous })
}

func (t *tab) heldXHRs() (held []*request) {
	for _, r := range t.requests {
		if r.isXHR && t.browser.config.Exit.Holds(r.method, r.url) {
			held = append(held, r)
		}
	}
	return held
}

func (t *tab) waitsAtExit(frame cdp.FrameID) bool {
	r := t.navigationOf(frame)
	return r != nil && t.browser.config.Exit.Holds(r.method, r.url)
}

// navigation returns the request for the tab's next page, if it is unanswered.
func (t *tab) navigation() *request { return t.navigationOf(t.main) }

func (t *tab) navigationOf(frame cdp.FrameID) *request {
	for _, r := range t.requests {
		if r.document && r.frame == frame {
			return r
		}
	}
	return nil
}
