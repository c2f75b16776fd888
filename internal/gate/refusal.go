package gate

import (
	"context"
	"net/http"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A Refusal is a request that did not get through, and what to tell the agent.
type Refusal struct {
	URL   string
	Write bool
	Fault *fault.Error

	navigation bool
}

func (g *Gate) refuse(ctx context.Context, w http.ResponseWriter, r wire.Request, d policy.Decision) {
	if !g.record(ctx, w, r, d) {
		return
	}
	g.report(r, d.Fault)
	if d.Rule == "origins" {
		decline(w, r, http.StatusForbidden)
	} else { // some pages answer a 403 from their own server by reloading, and lose their form
		decline(w, r, http.StatusServiceUnavailable)
	}
}

// decline always answers, since Chromium resends on a dropped connection.
// A navigation gets 204, which leaves the page as it is.
func decline(w http.ResponseWriter, r wire.Request, status int) {
	if r.IsNavigation() {
		status = http.StatusNoContent
	}
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

const maxRefusals = 50

func (g *Gate) report(r wire.Request, f *fault.Error) {
	if f != nil {
		g.refused(Refusal{URL: r.URL.String(), Write: !r.IsSafeMethod(), Fault: f, navigation: r.IsNavigation()})
	}
}

func (g *Gate) refused(r Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) < maxRefusals || r.navigation && len(g.refusals) < 2*maxRefusals {
		g.refusals = append(g.refusals, r)
	}
}

// Refusals returns what was refused since the last call.
func (g *Gate) Refusals() []Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	refusals := g.refusals
	g.refusals = nil
	return refusals
}
