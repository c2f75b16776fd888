package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
)

const maxNotices = 12

// notices wait for the agent's next result. Any goroutine may add one.
type notices struct {
	mu      sync.Mutex
	waiting []fault.Notice
	omitted int // past maxNotices
}

func (ns *notices) add(n fault.Notice) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	sameKind := slices.DeleteFunc(slices.Clone(ns.waiting), func(earlier fault.Notice) bool { return earlier.Code != n.Code })
	switch {
	case slices.Contains(sameKind, n):
	case len(ns.waiting) < maxNotices || len(sameKind) == 0: // many of one kind must not crowd out another
		ns.waiting = append(ns.waiting, n)
	default:
		ns.omitted++
	}
}

func (ns *notices) take() []fault.Notice {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	taken := ns.waiting
	if ns.omitted > 0 {
		taken = append(taken, fault.Notice{Code: "more_notices", Message: fmt.Sprintf("there were %d more notices like these; the session's trail has their requests", ns.omitted)})
	}
	ns.waiting, ns.omitted = nil, 0
	return taken
}

// takeNotices returns the session's notices and its surface's, with no secret in them.
func (e *env) takeNotices() []fault.Notice {
	for _, n := range e.surface.Notices() {
		e.notices.add(n)
	}
	taken := e.notices.take()
	for i := range taken {
		taken[i].Message = e.broker.Redact(taken[i].Message)
	}
	return taken
}

// tellRefusals turns what the gate refused into notices. All blocked asset origins share one.
func (e *env) tellRefusals(refusals []gate.Refusal) {
	var origins []string
	for _, r := range refusals {
		if r.Fault.Code != policy.AssetDenied {
			e.notices.add(r.Fault.Notice())
		} else if !slices.Contains(e.blockedAssets, r.Fault.Message) {
			e.blockedAssets, origins = append(e.blockedAssets, r.Fault.Message), append(origins, r.Fault.Message)
		}
	}
	if len(origins) > 0 {
		e.notices.add(fault.New(fault.DestinationDenied, "the page was refused files from other origins").
			Next("`assets: [%s]` in the policy, or --allow-assets, would admit them.", fault.Clip(strings.Join(origins, ", "), 400)).Notice())
	}
}
