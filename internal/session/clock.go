package session

import (
	"sync"
	"time"

	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
)

// A clock knows when a session was last used, and when it last got somewhere. The supervisor reads it, so any goroutine may use it.
type clock struct {
	mu         sync.Mutex
	usedAt     time.Time
	progressAt time.Time
	reported   bool // its stall, since then
	actions    int
	table      string // the latest that the agent asked a person to approve ahead
}

func (c *clock) markUsed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usedAt = time.Now()
}

// count notes how many actions there have been, and whether the last ones got anywhere.
func (c *clock) count(actions int, advanced bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.actions = actions; advanced {
		c.progressAt, c.reported = time.Now(), false
	}
}

func (c *clock) setTable(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.table = id
}

func (c *clock) lastTable() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.table
}

// tick returns how long the session has been idle and, once for each stall, its record. Neither runs while it waits for a person.
func (c *clock) tick(waiting, inUse bool, maxStall time.Duration) (idle time.Duration, stall *event.Stalled) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if waiting {
		c.progressAt = now
	}
	if waiting || inUse {
		c.usedAt = now
	}
	if !c.reported && now.Sub(c.progressAt) > maxStall {
		c.reported, stall = true, &event.Stalled{Since: audit.Timestamp(c.progressAt.UnixMilli()), Actions: c.actions}
	}
	return now.Sub(c.usedAt), stall
}
