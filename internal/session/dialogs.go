package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// dialogs answers a page's dialogs. The surface calls it from its own goroutine.
type dialogs struct {
	*env
	mu        sync.Mutex
	expected  confirmation
	consented []surface.Dialog // what a person has accepted, each for one use
	cancelled *surface.Dialog
	unlogged  []audit.Content
	alert     string // the text of the last, for a person who has the controls
}

// A confirmation is what a prepared operation says that its page asks, and what the page did ask.
type confirmation struct {
	text    string
	playing bool // its steps are running, so any other question is drift
	asked   *string
}

func (c confirmation) drift() error {
	d := fault.Difference{Kind: fault.OfConfirmation}
	if c.text != "" {
		d.Expected = fault.Quoted(c.text)
	}
	if c.asked != nil {
		d.Seen = fault.Quoted(*c.asked)
	}
	if c.asked == nil && c.text == "" || c.asked != nil && c.text != "" && *c.asked == c.text {
		return nil
	}
	return fault.Drifted("the page did not ask what the operation declares", d)
}

func (ds *dialogs) expect(c confirmation) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.expected = c
}

func (ds *dialogs) confirmation() confirmation {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.expected
}

// answer answers what needs no one, and leaves the rest open.
func (ds *dialogs) answer(d surface.Dialog) surface.Answer {
	ds.mu.Lock()
	answer, code, outcome := ds.choose(d)
	ds.unlogged = append(ds.unlogged[max(0, len(ds.unlogged)-maxNotices):], event.Dialog{Dialog: d, Outcome: code})
	if d.Kind == "alert" {
		ds.alert = d.Text
	}
	ds.mu.Unlock()
	if answer == surface.Accept && d.Kind == "confirm" {
		ds.gate.Escalate()
	}
	ds.tell(code, fmt.Sprintf("the %s dialog %q %s", d.Kind, d.Text, outcome))
	return answer
}

// choose accepts a question only if the operation expects that very text, or a person has accepted it.
func (ds *dialogs) choose(d surface.Dialog) (answer surface.Answer, code, outcome string) {
	c, consent := &ds.expected, slices.Index(ds.consented, d)
	switch {
	case d.Kind == "alert":
		return surface.Accept, "dialog_dismissed", "was dismissed"
	case d.Kind == "beforeunload" && c.playing:
		return surface.Accept, "dialog_accepted", "stood in the way of the operation's steps, and was accepted"
	case d.Kind == "prompt" && signs.AsksForCredential(d.Text):
		return surface.Cancel, "dialog_cancelled", "asks for a credential, and was cancelled; stop and tell the user"
	case d.Kind == "confirm" && (c.playing || c.text != ""):
		if c.asked == nil || c.drift() == nil { // the first wrong question stands
			if c.asked = new(strings.TrimSpace(d.Text)); c.drift() == nil {
				return surface.Accept, "dialog_accepted", "is the one that the operation expects, and was accepted"
			}
		}
		return surface.Cancel, "dialog_cancelled", "is not the one that the operation expects, and was cancelled"
	case consent >= 0:
		if ds.consented = slices.Delete(ds.consented, consent, consent+1); d.Kind == "confirm" {
			return surface.Accept, "dialog_accepted", "was accepted, as a person allowed"
		}
	case d.Kind != "beforeunload" && signs.IsDestructiveText(d.Text) && (ds.target.Surface != policy.Browser || ds.target.PassesSockets()):
		// Elsewhere the deletion behind it is caught, and asked about with its question.
		ds.cancelled = &d
		return surface.Cancel, "dialog_cancelled", "is destructive, and was cancelled; the dialog action with accept would ask a person"
	}
	return surface.LeaveOpen, "dialog_open", "is open; answer it with the dialog action"
}

// takeRecords returns the dialogs that are not in the log yet. One that a person met is left out, since it may show a recovery code.
func (ds *dialogs) takeRecords() (records []audit.Content) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if records, ds.unlogged = ds.unlogged, nil; ds.person != nil {
		return nil
	}
	return records
}

// alerted says what the page's last alert said, since it was dismissed before anyone could read it.
func (ds *dialogs) alerted() string {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.alert == "" {
		return ""
	}
	return "The page said: " + ds.broker.Scrubber().String(ds.alert)
}

func (ds *dialogs) forgetAlert() {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.alert = ""
}

// takeCancelled returns the destructive dialog that was cancelled since the last call, or nil.
func (ds *dialogs) takeCancelled() (d *surface.Dialog) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	d, ds.cancelled = ds.cancelled, nil
	return d
}

// A consent is the proposal to accept one dialog, the next time that it opens.
type consent struct {
	change.Fixed
	dialogs *dialogs
	dialog  surface.Dialog
	page    string
}

func (c consent) Change() change.Change {
	digest := change.Hash(c.page, c.dialog.Kind, c.dialog.Text)
	return change.Change{Kind: change.Consent, Title: "Accept a dialog on " + c.page, Origin: c.page, Digest: digest, Content: digest, Fields: []change.Field{
		{ID: "b1", In: change.InBody, Name: c.dialog.Kind, Label: "The page asks", Value: c.dialog.Text, ReadOnly: true},
	}}
}

func (c consent) Connect(context.Context) (change.Sender, error) { return c, nil }

func (c consent) Send(context.Context) (change.Response, error) {
	c.dialogs.mu.Lock()
	defer c.dialogs.mu.Unlock()
	c.dialogs.consented = append(c.dialogs.consented, c.dialog)
	return change.Response{}, nil
}

func (consent) Drop()    {}
func (consent) Abandon() {}
