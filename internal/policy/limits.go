package policy

import (
	"cmp"
	"time"
)

// The most that any session gets.
const (
	MaxActions  = 500
	MaxLifetime = time.Hour
	maxIdle     = 30 * time.Minute
	maxStall    = 5 * time.Minute
)

// Limits bound a session. A policy can only lower them.
type Limits struct {
	Actions  int    `yaml:"actions"`
	Lifetime string `yaml:"lifetime"`
	Idle     string `yaml:"idle"`
	Stall    string `yaml:"stall"`

	lifetime, idle, stall time.Duration
}

// Durations returns how long a session may last, be idle, and go without progress before it reports.
func (l Limits) Durations() (lifetime, idle, stall time.Duration) { return l.lifetime, l.idle, l.stall }

func (l *Limits) check(at place, p *profile) {
	most := MaxActions
	if p != nil {
		most = p.actions
	}
	if at.key("actions").node == nil {
		l.Actions = most
	} else if l.Actions < 1 || l.Actions > most {
		at.key("actions").fail("actions must be from 1 to %d", most)
	}
	parse := func(key, text string, most time.Duration) time.Duration {
		d, err := time.ParseDuration(cmp.Or(text, most.String()))
		if err != nil || d < time.Second || d > most {
			at.key(key).fail("%s must be a time from 1s to %.0fm", key, most.Minutes())
		}
		return d
	}
	l.lifetime, l.idle, l.stall = parse("lifetime", l.Lifetime, MaxLifetime), parse("idle", l.Idle, maxIdle), parse("stall", l.Stall, maxStall)
}
