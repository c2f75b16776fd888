package policy

import (
	"cmp"
	"time"
)

// Upper limits for every session.
const (
	MaxActions  = 500
	MaxLifetime = time.Hour
	maxIdle     = 30 * time.Minute
	maxStall    = 5 * time.Minute
)

// Limits bound a session. A policy can only lower the first four.
type Limits struct {
	Actions  int    `yaml:"actions"`
	Lifetime string `yaml:"lifetime"`
	Idle     string `yaml:"idle"`
	Stall    string `yaml:"stall"`
	// These bound the sandbox of a workspace, a terminal or a desktop. They have defaults, and no ceiling but the machine.
	Memory    string `yaml:"memory" json:",omitempty"`
	Disk      string `yaml:"disk" json:",omitempty"`
	Output    string `yaml:"output" json:",omitempty"`
	Processes int    `yaml:"processes" json:",omitempty"`
	Command   string `yaml:"command" json:",omitempty"`

	lifetime, idle, stall time.Duration
	sandbox               SandboxLimits
}

// SandboxLimits are in bytes, except for the last two.
type SandboxLimits struct {
	Memory, Disk, Output, Processes uint64
	Command                         time.Duration
}

// Sandbox returns what one sandbox may use.
func (l Limits) Sandbox() SandboxLimits { return l.sandbox }

// DefaultLimits are those of a target that sets none.
func DefaultLimits() (l Limits) {
	l.check(place{source: &source{}}, nil)
	return l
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
	size := func(key, text string, usual int64) uint64 {
		return uint64(cmp.Or(parseSize(at.key(key), text, 1<<40), usual))
	}
	l.sandbox = SandboxLimits{
		Memory: size("memory", l.Memory, 2<<30), Disk: size("disk", l.Disk, 1<<30), Output: size("output", l.Output, 8<<20),
		Processes: uint64(cmp.Or(l.Processes, 512)), Command: parse("command", cmp.Or(l.Command, "10m"), MaxLifetime),
	}
	if l.sandbox.Memory < 256<<20 {
		at.key("memory").fail("memory must be at least 256MiB")
	}
	if l.Processes != 0 && l.Processes < 32 {
		at.key("processes").fail("processes counts threads too, and must be at least 32")
	}
}
