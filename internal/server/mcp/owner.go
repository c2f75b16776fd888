package mcp

import (
	"context"

	"interlock/api"
	"interlock/internal/fault"
)

// An OwnerSetup brings a store's first owner to the console. Its link must never be put in a result.
type OwnerSetup interface {
	// Needed reports whether no one can decide until an owner is set.
	Needed(context.Context) bool
	// Link returns the address at which to become the owner, and which then leads to the console's page next.
	Link(ctx context.Context, next string) (string, error)
	// Open opens that in the user's browser.
	Open(ctx context.Context, next string) error
}

// approvalPage returns where a client is to send its user. For a new user that is the setup, which leads on to the write.
func (x exchange) approvalPage(ctx context.Context, e *api.Effect) (url string, isSetup bool) {
	if x.setup != nil && x.setup.Needed(ctx) {
		if link, err := x.setup.Link(ctx, "/effects/"+e.ID); err == nil {
			return link, true
		}
	}
	return e.ApprovalURL, false
}

// askForOwner adds a notice if r waits for a person and there is no owner to be that person. With open, it opens their browser too.
func (x exchange) askForOwner(ctx context.Context, r *api.Result, open bool) {
	var next string
	switch {
	case r.Effect != nil && r.Effect.Approval == api.ApprovalPending:
		next = "/effects/" + r.Effect.ID
	case r.Paused != nil:
		next = "/sessions/" + r.Session
	}
	if next == "" || x.setup == nil || !x.setup.Needed(ctx) {
		return
	}
	step := "Ask the user to open the console, by running `interlock console` in a terminal of their own, and to set a passkey or passphrase there."
	if open && x.setup.Open(ctx, next) == nil {
		step = "A page has been opened in the user's browser: ask them to set a passkey or passphrase there. If they see none, they can run `interlock console` in a terminal of their own."
	}
	r.Notices = append(r.Notices, fault.Notice{Code: api.NoticeNeedsOwner, Message: "Interlock has no owner yet, so no one can decide. " + step + " You cannot do it for them."})
}
