// Package alert tells people that they are needed, and where in the console.
package alert

import (
	"context"
	"sync"
	"time"

	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
)

// An Alert says that a person is needed, and where. It never holds a value, a task or any text from a page.
type Alert struct {
	Kind   string `json:"event"`
	Tenant string `json:"tenant"`
	Text   string `json:"-"`
	URL    string `json:"url"`
	// These are set if it sums up several: how many, the first of their addresses, and lines to follow Text.
	Count   int      `json:"count,omitempty"`
	URLs    []string `json:"urls,omitempty"`
	Details string   `json:"-"`
}

// A Notifier delivers an alert.
type Notifier func(context.Context, Alert) error

// An Alerter sends one node's alerts.
type Alerter struct {
	console string
	notify  Notifier
	work    *background.Group

	mu       sync.Mutex
	batches  []*batch
	added    pulse.Pulse
	sending  bool // a goroutine is at work, and lastSent is its own
	lastSent time.Time
}

// New returns an alerter. Console is the console's address, with no slash at its end. With no notifier, alerts go nowhere.
func New(console string, notify Notifier, work *background.Group) *Alerter {
	return &Alerter{console: console, notify: notify, work: work}
}

// Enabled reports whether alerts go anywhere.
func (a *Alerter) Enabled() bool { return a.notify != nil }

// EffectURL returns the console's page for an effect or a table.
func (a *Alerter) EffectURL(id string) string { return a.console + "/effects/" + id }

// SessionURL returns the console's page for a session.
func (a *Alerter) SessionURL(id string) string { return a.console + "/sessions/" + id }
