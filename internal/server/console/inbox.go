package console

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

const (
	// writesPerPage is within what one approval covers.
	writesPerPage = 100
	// previewLength is how much of the other lists is shown under what waits.
	previewLength = 10
)

// A view is one of the inbox's lists.
type view struct {
	Name, Title, Empty string
	filter             store.InboxFilter
	// counted is set if it has a tab, with its count, while it is not empty.
	counted bool
}

func inStates(states ...string) store.InboxFilter { return store.InboxFilter{States: states} }

func deniedFor(reason string) store.InboxFilter {
	return store.InboxFilter{States: []string{api.Denied}, Reason: reason}
}

var (
	waitingView = view{"waiting", "Waiting for you", "Nothing is waiting. When an agent submits something, it appears here.", inbox.Waiting, true}
	sendingView = view{"sending", "Approved, being sent", "", store.InboxFilter{
		States: []string{api.Staged, api.Queued, api.Committing}, Approvals: []string{api.Approved, api.ApprovalNone}, OldestFirst: true,
	}, true}
	unconfirmedView = view{"unconfirmed", "Sent, not confirmed", "Every write that was sent has a known outcome.", store.InboxFilter{
		States: []string{api.Unknown, api.Escalated}, OldestFirst: true,
	}, true}
	recentView = view{Name: "all", Title: "Recent", filter: inStates(api.Unknown, api.Escalated, api.Verified, api.Denied, api.Expired, api.Compensated)}
	allView    = view{Name: "all", Title: "All writes"}

	views = []view{
		waitingView, sendingView, unconfirmedView,
		{Name: "ahead", Title: "Approved ahead", filter: inStates(api.Authorized), counted: true},
		{Name: "rejected", Title: "Rejected", filter: deniedFor(api.Rejected), counted: true},
		{Name: "switched-off", Title: "Stopped by a switch", filter: deniedFor(string(fault.SwitchedOff)), counted: true},
		{Name: "sent-back", Title: "Sent back", filter: deniedFor(api.SentBack)},
		{Name: "verified", Title: "Verified", filter: inStates(api.Verified)},
		{Name: "denied", Title: "Denied, for any reason", filter: inStates(api.Denied)},
		{Name: "expired", Title: "Expired or dropped", filter: inStates(api.Expired)},
		{Name: "undone", Title: "Undone", filter: inStates(api.Compensated)},
		{Name: "passed", Title: "Let through as a read", filter: inStates(api.Passed)},
		allView,
	}
)

// A tab leads to a view. Its count is -1 if it shows none.
type tab struct {
	view
	Count   int
	Current bool
}

// A listing is one page of a view. What waits is in Groups, and anything else in Items.
type listing struct {
	view
	Pages  pages
	Items  []inbox.Item
	Groups []group
}

type inboxPage struct {
	listing
	Filters   filters
	Tabs      []tab
	Previews  []listing
	Paused    []api.Session
	Questions int
	// Approved is how many writes the viewer has just approved.
	Approved int
}

// Selectable reports whether any write on the page can be ticked.
func (p inboxPage) Selectable() bool {
	return slices.ContainsFunc(p.Groups, func(g group) bool { return g.Selectable })
}

func (c *Console) list(ctx context.Context, actor identity.Actor, v view, f filters, size int, ticked []string) (listing, error) {
	filter := v.filter
	filter.Target, filter.Period, filter.Limit, filter.Offset = f.Target, f.period, size, f.skip
	if v.Name == waitingView.Name {
		page, err := c.Core.Inbox.FindWaiting(ctx, actor, filter, f.Query)
		return listing{view: v, Pages: pagesOf(page, f, size), Groups: groupsOf(page.Items, actor, ticked)}, err
	}
	page, err := c.Core.Inbox.Find(ctx, actor, filter, f.Query)
	return listing{view: v, Pages: pagesOf(page, f, size), Items: page.Items}, err
}

func (c *Console) tabs(ctx context.Context, actor identity.Actor, current view) (tabs []tab, err error) {
	for _, v := range views {
		t := tab{v, -1, v.Name == current.Name}
		if v.counted {
			if t.Count, err = c.Core.Inbox.Count(ctx, actor, v.filter); err != nil {
				return nil, err
			}
		}
		if t.Count > 0 || t.Current || v.Name == waitingView.Name || v.Name == allView.Name {
			tabs = append(tabs, t)
		}
	}
	return tabs, nil
}

func (c *Console) showInbox(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	return c.renderInbox(w, r, actor, nil)
}

// renderInbox keeps the ticks of an approval that was refused, on the writes that are still as they were.
func (c *Console) renderInbox(w http.ResponseWriter, r *http.Request, actor identity.Actor, problem *fault.Error) (err error) {
	ctx, p := r.Context(), inboxPage{}
	if p.Filters, err = c.filtersOf(r.URL.Query(), actor); err != nil {
		return err
	}
	current := waitingView
	for _, v := range views {
		if p.Filters.States = append(p.Filters.States, option{v.Name, v.Title}); v.Name == p.Filters.State {
			current = v
		}
	}
	p.Approved, _ = strconv.Atoi(r.URL.Query().Get("approved")) // or none
	var errs [4]error
	p.listing, errs[0] = c.list(ctx, actor, current, p.Filters, writesPerPage, r.PostForm["with"])
	p.Tabs, errs[1] = c.tabs(ctx, actor, current)
	p.Paused, _, errs[2] = c.Core.Oversight.Page(ctx, actor, store.SessionFilter{State: "paused", Limit: math.MaxInt32})
	p.Questions, errs[3] = c.openQuestions(ctx, actor)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if current.Name == waitingView.Name && !p.Filters.Narrowed() {
		if p.Previews, err = c.previews(ctx, actor); err != nil {
			return err
		}
	}
	page := frame{Title: "Inbox", Actor: actor, Section: "inbox", Wide: true, Problem: problem, Body: p}
	if p.Filters.IsEmpty() || current.Name == waitingView.Name { // a search of the whole store is too costly to repeat at each change
		page.Live = liveURL("")
	}
	render(w, statusFor(problem), "inbox.html", page)
	return nil
}

func (c *Console) previews(ctx context.Context, actor identity.Actor) (previews []listing, err error) {
	for _, v := range []view{sendingView, recentView} {
		v.filter.Limit = previewLength
		items, err := c.Core.Inbox.First(ctx, actor, v.filter)
		if err != nil {
			return nil, err
		}
		if items != nil {
			previews = append(previews, listing{view: v, Items: items})
		}
	}
	return previews, nil
}

// choicesOf reads the ticked writes of a form, each as its id and the digest that the page showed.
func choicesOf(ticked []string) (choices []effect.Choice) {
	for _, value := range ticked {
		id, digest, _ := strings.Cut(value, " ")
		choices = append(choices, effect.Choice{ID: id, Digest: digest})
	}
	return choices
}

// approveSelected approves the ticked writes, in the order of the page: all of them, or none.
func (c *Console) approveSelected(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if err := parseForm(r); err != nil {
		return err
	}
	choices := choicesOf(r.PostForm["with"])
	if choices == nil {
		return c.renderInbox(w, r, actor, fault.New(fault.InvalidInput, "no write is selected").Next("Tick those that you approve."))
	}
	switch approved, err := c.Core.Decisions.Approve(r.Context(), actor, choices...); {
	case approved == nil && fault.Is(err, fault.Conflict):
		return c.renderInbox(w, r, actor, fault.New(fault.Conflict, "nothing was approved, since a selected write has changed or no longer waits").
			Next("Those that are as you saw them are still ticked. Check the list, and approve again."))
	case approved == nil:
		return c.renderInbox(w, r, actor, fault.From(err))
	case err != nil:
		r.PostForm = nil
		unsent := slices.DeleteFunc(approved, func(e *effect.Effect) bool { return e.Sent != api.SentNo || e.Unsent() && e.Approval == api.Approved })
		return c.renderInbox(w, r, actor, &fault.Error{
			Code: fault.From(err).Code, Message: fmt.Sprintf("%d of the %d writes could not be sent", len(unsent), len(choices)), Hint: "Each says why, below.",
		})
	}
	query := r.URL.Query()
	query.Del("skip")
	query.Set("approved", strconv.Itoa(len(choices)))
	http.Redirect(w, r, Path+"/?"+query.Encode(), http.StatusSeeOther)
	return nil
}

// queue lists what was sent and is not confirmed.
func (c *Console) queue(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	f, err := c.filtersOf(r.URL.Query(), actor)
	if err != nil {
		return err
	}
	l, err := c.list(r.Context(), actor, unconfirmedView, f, writesPerPage, nil)
	if err != nil {
		return err
	}
	render(w, http.StatusOK, "queue.html", frame{Title: "Reconcile", Actor: actor, Section: "reconcile", Live: liveURL(""), Body: l})
	return nil
}
