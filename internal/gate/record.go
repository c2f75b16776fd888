package gate

import (
	"context"
	"net/http"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// An Event is one request and its verdict.
type Event struct {
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Method  string `json:"method"`
	URL     string `json:"url"`
	Origin  string `json:"-"`
	// Security marks a denied navigation or write, as opposed to, say, a font from another origin.
	Security bool `json:"security,omitempty"`
	// Reread marks a request of the browser that checks a write.
	Reread bool `json:"reread,omitempty"`
}

func (g *Gate) eventOf(r wire.Request, d policy.Decision) Event {
	return Event{
		Verdict: d.Verdict.String(), Rule: d.Rule, Method: r.Method, URL: fault.Clip(signs.MaskCards(signs.Field{Value: g.config.Broker.RedactURL(r.URL.String())}), 2000), Origin: r.URL.Origin(),
		Security: d.Verdict == policy.Deny && (r.IsNavigation() || !r.IsSafeMethod()),
	}
}

// record reports whether the event was stored. If not, it has answered the browser.
func (g *Gate) record(ctx context.Context, w http.ResponseWriter, r wire.Request, d policy.Decision) bool {
	e := g.eventOf(r, d)
	if d.Rule == policy.RuleSignIn || d.Rule == policy.RuleProvider || d.Rule == "prohibition.payment" { // their queries carry one-time codes, or cards
		e.URL, _, _ = strings.Cut(e.URL, "?")
	}
	err := g.config.Record(ctx, e)
	if err != nil {
		if ctx.Err() == nil { // or the page has given it up
			g.report(r, fault.From(err))
		}
		decline(w, r, http.StatusServiceUnavailable)
	}
	return err == nil
}
