package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"strconv"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const (
	// frameWait is how long a live view waits for the agent's call to end.
	frameWait = 2 * time.Second
	// stillWait is how long Frame waits for a change, before it answers that there is none.
	stillWait = 3 * time.Second
	// pollWait is the same for a surface that does not report its changes. It is short only while the screen keeps changing.
	pollWait = 400 * time.Millisecond
)

// A Frame is one moment of a session's screen, masked.
type Frame struct {
	// Tag names the frame, for asking for the next.
	Tag string `json:"tag"`
	// Taken orders the frames of a session.
	Taken time.Time `json:"taken"`
	// Image is a JPEG. It is nil if the last one still stands, or none can be drawn now.
	Image   []byte `json:"image,omitempty"`
	Address string `json:"address,omitempty"`
	surface.Overlay
	// Waiting is set while the page waits for a held write.
	Waiting bool `json:"waiting,omitempty"`
	// InControl is set for the person who has the controls, and Note is what their last input led to.
	InControl bool   `json:"in_control,omitempty"`
	Note      string `json:"note,omitempty"`
}

// Frame returns a session's screen: at once if after is empty, and else when it may differ from the frame of that tag.
func (h *Host) Frame(ctx context.Context, person identity.Actor, id, after string) (*Frame, error) {
	if err := h.core.Oversight.CheckReach(ctx, person, identity.Read, id); err != nil {
		return nil, err
	}
	lastCount, lastSum, _ := strings.Cut(after, ".")
	if s := h.live.find(person.Tenant, id); s != nil && after != "" {
		s.takeOver.awaitRedraw(ctx, lastCount)
	}
	ctx, cancel := context.WithTimeout(ctx, frameWait)
	defer cancel()
	f, count := &Frame{}, ""
	var wait func() (*surface.Image, error)
	if err := h.visit(ctx, person, identity.Read, id, func(ctx context.Context, s *session) (err error) {
		count, _ = s.takeOver.redraws()
		f.Taken = time.Now()
		wait, err = s.takeOver.capture(ctx, person, f)
		return err
	}); err != nil {
		return nil, err
	}
	sum := lastSum
	if wait != nil {
		if image, err := wait(); err == nil {
			if sum = strconv.FormatUint(maphash.Bytes(viewSeed, image.Data), 36); sum != lastSum {
				f.Image = image.Data
			}
		} else if after == "" { // or the page was replaced meanwhile, which is a redraw
			return nil, err
		}
	}
	if count == "" && f.Image != nil {
		count = stillChanging
	}
	f.Tag = count + "." + sum
	return f, nil
}

// AtOnce is a tag that no frame has, so the next comes with no wait and with its image.
const AtOnce = stillChanging + "."

// stillChanging stands for the count of a surface that has none, if its last frame was new.
const stillChanging = "new"

func (t *takeOver) redraws() (count string, next <-chan struct{}) {
	live, isLive := t.surface.(surface.Live)
	if !isLive {
		return "", nil
	}
	n, next := live.Redraws()
	return fmt.Sprint(n + int(t.notes.Load())), next
}

// awaitRedraw returns when there may be something new to show. It needs no turn.
func (t *takeOver) awaitRedraw(ctx context.Context, lastCount string) {
	patience := stillWait
	if _, isLive := t.surface.(surface.Live); !isLive {
		patience = pollWait
	}
	timeout, caught := time.After(patience), t.gate.HasCaught()
	for {
		noted, traffic := t.noted.Next(), t.gate.Changed()
		count, redrawn := t.redraws()
		if count != lastCount || !caught && t.gate.HasCaught() {
			return
		}
		select {
		case <-redrawn:
		case <-noted:
		case <-traffic:
		case <-timeout:
			return
		case <-t.life.ctx.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// capture fills in a frame and starts its screenshot, if the page can be drawn. Neither is stored, but that the person watches is.
func (t *takeOver) capture(ctx context.Context, watcher identity.Actor, f *Frame) (wait func() (*surface.Image, error), err error) {
	if t.endIfResumed(ctx); t.person != nil && t.person.ID != watcher.ID {
		return nil, fault.New(fault.Forbidden, "%s has the controls, and may be signing in", t.person.Name).Next("Wait until they hand back.")
	}
	if time.Since(t.watchers[watcher.ID]) > time.Minute {
		watched := audit.Entry{Content: oversight.EvidenceRead{Session: t.scope.Session, Handle: "live", By: watcher}}
		if err := t.recorder.journal.AppendShared(ctx, t.tenant(), watched); err != nil {
			return nil, err
		}
		t.watchers[watcher.ID] = time.Now()
	}
	if f.Address, f.InControl = t.shownPage(), t.person != nil; f.InControl {
		if t.gate.HasCaught() { // it came after their input had settled
			t.note(t.writes.collect(ctx, &api.Result{}))
		}
		f.Note = cmp.Or(t.lastNote, t.dialogs.alerted())
	}
	if live, isLive := t.surface.(surface.Live); isLive {
		if f.Overlay, err = live.Overlay(ctx); !f.InControl {
			f.Dialog, f.Menu = nil, nil
		} else if f.Dialog != nil {
			f.Dialog = &surface.Dialog{Kind: f.Dialog.Kind, Text: t.broker.Scrubber().String(f.Dialog.Text)}
		}
		if err != nil || f.Loading {
			return nil, err
		}
	}
	wait, err = t.surface.Capture(ctx)
	if f.Waiting = errors.Is(err, surface.ErrWaiting); f.Waiting || fault.Is(err, fault.StaleObservation) {
		return nil, nil
	}
	return wait, err
}
