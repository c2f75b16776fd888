package browser

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/surface"
)

// A pace is a way to send a text's keys.
type pace int

const (
	atOnce     pace = iota // without waiting for each
	oneByOne               // checking where the keyboard is before each
	slowly                 // and letting the page's frames and timers run between them
	asPaste                // all but the last character in one piece
	inOnePiece             // over the selection, with no key at all
	pasted                 // from the clipboard
)

const (
	// mostKeys is the longest text that gets a key for each character. A person would paste a longer one, and so do we.
	mostKeys = 2000
	// keysAhead bounds the keys that are on their way when a page leaves or opens a dialog.
	keysAhead = 32
)

// A typingStart is how things stood before the first key.
type typingStart struct {
	Frames bool
	// Head and Tail are the field's text before and after the selection.
	Head, Tail string
}

// A typed is a field after its last key.
type typed struct {
	reading
	// Kept is set if it still has the keyboard, and Strayed if keys were stopped on their way elsewhere.
	Kept, Strayed bool
	// ChangedPage is set if the page changed anything else or made a request, and Waits if it set a timer.
	ChangedPage, Waits bool
}

// watchTyping runs keys, and returns what the field then holds. If confined, they can reach no other element.
func (e *element) watchTyping(ctx context.Context, confined bool, timeout time.Duration, keys func(typingStart) error) (now typed, err error) {
	w := e.world
	var start typingStart
	if err := w.call(ctx, &start, "beginTyping", confined, e.Ref); err != nil {
		return now, undelivered(err)
	}
	_, requests := w.tab.progress()
	if err := keys(start); err != nil {
		w.ask("endTyping", 0)
		return now, err
	}
	if err = w.call(ctx, &now, "endTyping", timeout.Milliseconds()); isGone(err) {
		now.Gone, err = true, nil
	}
	if _, later := w.tab.progress(); later != requests {
		now.ChangedPage = true
	}
	return now, err
}

// progress counts the pages that the tab has shown, and all that it has begun.
func (t *tab) progress() (documents, started int) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return t.documents, t.started
}

// pieces splits a text into what is sent together. A control character stands alone, since it is inserted: Enter could submit, and Tab leave.
func pieces(text []rune, size int) (all [][]rune) {
	for len(text) > 0 {
		end := min(size, len(text))
		if i := slices.IndexFunc(text[:end], unicode.IsControl); i >= 0 {
			end = max(i, 1)
		}
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

// typeText presses a key for each character. AfterInsert are keys to press behind text that had none.
func (e *element) typeText(ctx context.Context, text string, p pace, afterInsert ...string) error {
	t, keys, size := e.world.tab, []rune(text), 1
	if p == pasted {
		return t.browser.withClipboard(ctx, func(c clipboard) error { return e.paste(ctx, c, text) })
	}
	if p == inOnePiece {
		if err := e.checkKeyboard(ctx); err != nil {
			return err
		}
		return t.insertText(ctx, keys, nil)
	}
	if len(keys) > mostKeys || p == asPaste && len(keys) > 1 {
		last := len(keys) - 1 // which is typed, for the widgets that update on a key
		if err := e.checkKeyboard(ctx); err != nil {
			return err
		}
		if err := t.insertText(ctx, keys[:last], afterInsert); err != nil {
			return undelivered(err)
		}
		keys = keys[last:]
	}
	if p == atOnce {
		size = keysAhead
	}
	page, _ := t.progress()
	all := pieces(keys, size)
	for i, piece := range all {
		if now, _ := t.progress(); now != page {
			return fault.New(fault.StaleObservation, "the page was replaced before the whole text was typed").Next("Look at the fresh view.")
		}
		if p != atOnce {
			if err := e.checkKeyboard(ctx); err != nil {
				return err
			}
		}
		err := t.typePiece(ctx, piece, afterInsert)
		if err == nil && p == slowly {
			err = e.world.call(ctx, nil, "keyPause")
		}
		if i == len(all)-1 {
			return err
		}
		if err != nil {
			return undelivered(err)
		}
	}
	return nil
}

func (t *tab) insertText(ctx context.Context, text []rune, then []string) error {
	if err := t.input(ctx, t.insert(string(text))); err != nil {
		return err
	}
	return t.press(ctx, then...)
}

// typePiece returns errBlocked only if the page took every key first.
func (t *tab) typePiece(ctx context.Context, piece []rune, afterInsert []string) error {
	if unicode.IsControl(piece[0]) {
		return t.insertText(ctx, piece, afterInsert)
	}
	var sent []pending[struct{}]
	for _, r := range piece {
		down, up := t.key(keyEvent(chord.Chord{Key: string(r)}))
		sent = append(sent, down, up)
	}
	if last := len(sent) - 2; last > 0 {
		if err := t.input(ctx, sent[last-1]); err != nil {
			return undelivered(err)
		}
	}
	return t.input(ctx, sent[len(sent)-1])
}

// planType types at the caret. The page may pass the keyboard from box to box.
func (e *element) planType(a surface.Action) (run, error) {
	text := strings.ReplaceAll(a.Typed(), "\r\n", "\n")
	switch {
	case e.Ref == "":
		return nil, fault.New(fault.NotActionable, "nothing has the keyboard").Next("Give a ref, or click a field first.")
	case e.ReadOnly:
		return nil, e.refuse("is read-only")
	case strings.Contains(text, "\n") && !e.takesLines():
		return nil, fault.New(fault.InvalidAction, "%s %q takes one line", e.Role, e.Name).Next("Leave out the line ends. To submit, press Enter.")
	}
	timeout := e.timerTimeout(a)
	return e.withKeyboard(a, func(ctx context.Context) error {
		var start typingStart
		now, err := e.watchTyping(ctx, false, timeout, func(s typingStart) error {
			start = s
			if e.isShared() && text != "" {
				return e.typeText(ctx, text, inOnePiece)
			}
			return e.typeText(ctx, text, oneByOne)
		})
		if err != nil || now.Gone || !now.Kept || !e.takesText() || text == "" || e.Kind == "code" { // which adds to what is typed, as the view shows
			return err
		}
		switch whole := start.Head + text + start.Tail; {
		case e.Kind != "editor" && now.holds(whole):
			e.noteEntry(whole, now.reading)
		case now.Value == "" && now.ChangedPage: // as the hidden field of a terminal or a code editor does
			e.world.tab.browser.tell("value_moved", "%s %q is empty: the page took the keys for itself, so check the view", e.Role, e.Name)
		case (e.Kind == "editor" || whole != text) && holdsText(now.Value, text):
			if e.Kind != "editor" {
				e.noteEntry(text, now.reading)
				e.forgetEntry() // what the whole should be is not known
			}
		default:
			return e.notTaken(now.reading)
		}
		return nil
	}), nil
}
