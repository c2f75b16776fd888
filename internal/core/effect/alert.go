package effect

import (
	"cmp"
	"context"
	"strings"
)

// An Alert says that a person is needed, and where. It never holds a value, a task or any text from a page.
type Alert struct {
	Kind   string `json:"event"`
	Tenant string `json:"tenant"`
	Text   string `json:"-"`
	URL    string `json:"url"`
}

// Tell passes an alert on, without waiting.
func (en *Engine) Tell(alert Alert) {
	if en.Notify != nil {
		en.background("an alert", func(ctx context.Context) error { return en.Notify(ctx, alert) })
	}
}

func (en *Engine) tellOf(e *Effect, kind, what string) {
	en.Tell(Alert{Kind: kind, Tenant: e.tenant, Text: strings.TrimSpace(cmp.Or(e.Operation, "A write")+" on "+e.Scope.Target) + " " + what, URL: en.urlOf(e.ID)})
}
