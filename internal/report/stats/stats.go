// Package stats answers four questions about a tenant: how much runs, what was
// stopped, what needs a person, and what it costs. It reads tallies and indexes, never the whole log.
package stats

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Stats are totals over some days, and what is open now.
type Stats struct {
	Days    int      `json:"days" doc:"The period of the totals; 0 for all time"`
	Running Running  `json:"running"`
	Stopped Stopped  `json:"stopped"`
	Waiting Waiting  `json:"waiting"`
	Cost    Cost     `json:"cost"`
	Daily   []Day    `json:"daily" doc:"The last 30 days at most, oldest first"`
	Recent  []Record `json:"recent" doc:"The latest records, without their content"`
}

// Running is how much runs.
type Running struct {
	Sessions      int64            `json:"sessions"`
	LiveSessions  int64            `json:"live_sessions"`
	OldestSeconds float64          `json:"oldest_session_seconds"`
	Actions       int64            `json:"actions"`
	Operations    map[string]int64 `json:"operations" doc:"Effects begun, by operation"`
	Sent          int64            `json:"sent"`
	Verified      int64            `json:"verified"`
}

// Stopped is what was stopped.
type Stopped struct {
	Denials             int64 `json:"denials" doc:"Sessions, actions, requests and writes that were refused"`
	ForeignDestinations int64 `json:"foreign_destinations"`
	InjectedText        int64 `json:"injected_text"`
	Drift               int64 `json:"drift"`
	Duplicates          int64 `json:"duplicates"`
	Rejected            int64 `json:"rejected"`
}

// Waiting is what needs a person now.
type Waiting struct {
	Approvals     int64   `json:"approvals"`
	Unknown       int64   `json:"unknown"`
	Mismatches    int64   `json:"mismatches"`
	Queue         int64   `json:"reconciliation_queue"`
	OldestSeconds float64 `json:"oldest_unresolved_seconds"`
}

// Cost is what a verified effect takes, on average.
type Cost struct {
	Actions         float64  `json:"actions_per_verified"`
	Seconds         float64  `json:"seconds_per_verified"`
	ReviewerSeconds float64  `json:"reviewer_seconds_per_verified" doc:"From a write being held to a person's decision"`
	Tokens          float64  `json:"tokens_per_verified" doc:"As agents report them in close_session"`
	EvidenceViews   int64    `json:"evidence_views"`
	AwaitingAPI     []string `json:"targets_awaiting_api" doc:"Those with an admission record"`
}

// A Day is one UTC day's counts.
type Day struct {
	Date     string `json:"date"`
	Sessions int64  `json:"sessions"`
	Verified int64  `json:"verified"`
	Denials  int64  `json:"denials"`
}

// A Record is what the log shows of one without its key.
type Record struct {
	Seq     int64  `json:"seq"`
	Time    string `json:"time"`
	Session string `json:"session,omitempty"`
	Kind    string `json:"kind"`
}

type totals map[string]int64

func (t totals) denials() int64 {
	return t["session.refused"] + t["action.refused"] + t["request.deny"] + t["write.denied"]
}

const chartDays = 30

// A Source makes statistics from a store.
type Source struct {
	db        *store.Store
	authority *authority.Authority
}

// NewSource returns the source for a store.
func NewSource(db *store.Store, a *authority.Authority) Source { return Source{db, a} }

// Of returns the statistics of a person's tenant, for the last days, or for all time with 0.
func (src Source) Of(ctx context.Context, person identity.Actor, days int) (Stats, error) {
	if err := person.Require(identity.Audit); err != nil {
		return Stats{}, err
	}
	if person.Reach.Targets != nil || person.Reach.Operations != nil {
		return Stats{}, fault.New(fault.Forbidden, "totals cover the whole tenant, and this key does not").Next("Use an auditor's key that is not narrowed.")
	}
	tx, today, from := src.db.Read(ctx, person.Tenant), audit.Day(time.Now()), int64(0)
	if days > 0 {
		from = today - int64(days) + 1
	}
	tallies, err := tx.Tallies(from)
	all, byDay := totals{}, map[int64]totals{}
	for _, tally := range tallies {
		all[tally.Name] += tally.Total
		if byDay[tally.Day] == nil {
			byDay[tally.Day] = totals{}
		}
		byDay[tally.Day][tally.Name] = tally.Total
	}
	s := fromTotals(all)
	s.Days = days
	for day := max(from, today-chartDays+1); day <= today; day++ {
		t := byDay[day]
		s.Daily = append(s.Daily, Day{time.Unix(0, 0).UTC().AddDate(0, 0, int(day)).Format(time.DateOnly), t["session.opened"], t["state."+api.Verified], t.denials()})
	}
	p := src.authority.Policy()
	s.Cost.AwaitingAPI = append([]string{}, slices.DeleteFunc(p.Names(person.Tenant), func(name string) bool { return p.Targets[name].Admission == nil })...)
	if err != nil {
		return s, err
	}
	return s, s.addOpen(tx)
}

func fromTotals(t totals) (s Stats) {
	verified := t["state."+api.Verified]
	each := func(total int64, unit float64) float64 { return float64(total) / unit / float64(max(verified, 1)) }
	s.Running = Running{Sessions: t["session.opened"], Actions: t["action"], Operations: map[string]int64{}, Sent: t["state."+api.Committing], Verified: verified}
	s.Stopped = Stopped{
		Denials: t.denials(), ForeignDestinations: t["rule.origins"], Drift: t["reason.drift"], Rejected: t["effect.rejected"],
		Duplicates: t["rule.duplicate"] + t["refused.duplicate"] + t["reason.duplicate"],
	}
	for name, total := range t {
		if operation, is := strings.CutPrefix(name, "operation."); is {
			s.Running.Operations[operation] = total
		} else if strings.HasPrefix(name, "security.") && name != (event.UnapprovedWrite{}).EventKind() {
			s.Stopped.InjectedText += total
		}
	}
	s.Cost.EvidenceViews = t["evidence.read"] + t["trail.read"]
	if verified > 0 {
		s.Cost.Actions, s.Cost.Seconds, s.Cost.ReviewerSeconds, s.Cost.Tokens = each(t["action"], 1), each(t["ms.effect"], 1000), each(t["ms.review"], 1000), each(t["tokens"], 1)
	}
	return s
}

func (s *Stats) addOpen(tx *store.Tx) (err error) {
	count := func(b store.Backlog, failure error) (int64, float64) {
		err = cmp.Or(err, failure)
		if b.Count == 0 {
			return 0, 0
		}
		return b.Count, time.Since(time.UnixMilli(b.Oldest)).Round(time.Second).Seconds()
	}
	s.Running.LiveSessions, s.Running.OldestSeconds = count(tx.SessionBacklog())
	s.Waiting.Approvals, _ = count(tx.InboxBacklog(store.InboxFilter{States: []string{api.Requested, api.Staged, api.Queued}}))
	s.Waiting.Mismatches, _ = count(tx.InboxBacklog(store.InboxFilter{States: []string{api.Escalated}}))
	s.Waiting.Queue, s.Waiting.OldestSeconds = count(tx.InboxBacklog(store.InboxFilter{States: []string{api.Unknown, api.Escalated}}))
	s.Waiting.Unknown = max(0, s.Waiting.Queue-s.Waiting.Mismatches)
	records, recordsErr := tx.LatestRecords(20)
	s.Recent = []Record{}
	for _, r := range records {
		s.Recent = append(s.Recent, Record{r.Seq, audit.Timestamp(r.At), r.SessionID, r.Kind})
	}
	return cmp.Or(err, recordsErr)
}
