package effect

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/store"
)

// A Follower knows a write as its screen showed it, and can look at the app again.
type Follower interface {
	// Changes returns the write's changes with an approver's edits.
	Changes([]change.Edit) []api.Change
	// BeginReread reads the pages that led to the write. It returns nil if they could not show whether it worked.
	BeginReread(context.Context, []change.Edit) Reread
}

// A Reread has read the app's pages before a write. No other write to them is reread until Close.
type Reread interface {
	// Judge reads them again.
	Judge(context.Context) api.Reread
	Close()
}

const (
	rereadTimeout = time.Minute
	// rereadPause is for an app that saves just after it answers. A slow reread has given it that time already.
	rereadPause = time.Second
)

// reread checks a sent write that has no readback. It lives only in this process: if that dies, a person is asked.
func (v *Verifier) reread(ctx context.Context, e *Effect, check Reread) error {
	if !e.verifying() {
		return nil
	}
	var found api.Reread
	reading, cancel := context.WithTimeout(ctx, rereadTimeout)
	defer cancel()
	err := background.Recover(func() error {
		began := time.Now()
		found = check.Judge(reading)
		retries := 0
		if e.Sending.MustShow { // a slow page may have been read before it was whole
			retries = 2
		} else if time.Since(began) < 2*rereadPause {
			retries = 1
		}
		for ; retries > 0 && found.Result == api.RereadNotFound && found.Found == nil && !e.refused() && pulse.Sleep(reading, rereadPause); retries-- {
			if again := check.Judge(reading); again.Result != "" {
				found = again
			}
		}
		return nil
	})
	_, updateErr := v.records.update(context.WithoutCancel(ctx), e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if !e.verifying() {
			return nil
		}
		return v.records.concludeReread(tx, e, found)
	})
	return errors.Join(err, updateErr)
}

func (e *Effect) refused() bool {
	return e.Sending != nil && e.Sending.Response != nil && e.Sending.Response.Refused
}

// concludeReread records what a reread found. With no result, it records that the reread was cut short.
func (r *records) concludeReread(tx *store.Tx, e *Effect, found api.Reread) error {
	if found.Result != "" {
		e.Sending.Reread = &found
	}
	record := Event{Name: "reread", Reread: e.Sending.Reread}
	//without:refusals e.Sending.Response = nil
	switch {
	case found.Result == api.RereadFound && !e.refused():
		e.Readback, e.VerifiedBy, e.Sent, e.Reason, e.Explanation, record.Name = api.Matched, "reread", api.SentYes, "", "", api.Verified
		if e.Operation != "" {
			e.Sending.Returned = returnedBy(found)
		}
		return r.move(tx, e, record, api.Verified)
	case found.Result == api.RereadContradicted, found.Result == api.RereadNotFound && e.Sending.MustShow && !e.refused():
		e.Readback, e.Reason, record.Name = api.Mismatched, "reread_mismatch", api.Escalated
		e.Explanation = "The app does not show what was sent: " + strings.Join(found.Missing, "; ") + "."
		r.alert(tx, e, "reconciliation", "was sent but shows otherwise, and needs checking")
		return r.move(tx, e, record, api.Escalated)
	}
	if e.Readback = api.ReadbackNone; e.Sent == api.SentYes {
		e.Reason, e.Explanation = unconfirmed(e.Sending)
	}
	return r.move(tx, e, record)
}

// unconfirmed says why a write that was answered waits for a person.
func unconfirmed(s *Sending) (reason, explanation string) {
	said := ""
	if s.Response != nil && s.Response.Message != "" {
		said = fmt.Sprintf(" It said: “%s”", s.Response.Message)
	}
	switch {
	case s.Response != nil && s.Response.Refused && s.Reread != nil && s.Reread.Found != nil:
		return "refused", "The app seemed to refuse it, yet shows some of its values." + said
	case s.Response != nil && s.Response.Refused:
		return "refused", "The app refused it." + said
	case change.Failed(s.Response):
		return "app_failed", fmt.Sprintf("The app failed with status %d, and may or may not have saved it.", s.Response.Status) + said
	case s.Reread != nil:
		return "", "It was sent, and reading the app again did not confirm it: " + strings.Join(s.Reread.Missing, "; ") + "."
	}
	return "", "It was sent. Interlock found nothing to check it by, so it stays unknown until a person says whether it worked."
}
