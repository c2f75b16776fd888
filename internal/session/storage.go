package session

import (
	"maps"
	"sync"

	"interlock/internal/change/wire"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

// pageStorage is what a session's pages keep in the browser, as it was last seen. Any goroutine may use it.
type pageStorage struct {
	mu       sync.Mutex
	byOrigin map[string]surface.Storage
}

const maxOrigins = 20

func (p *pageStorage) note(kept surface.Storage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byOrigin == nil {
		p.byOrigin = map[string]surface.Storage{}
	}
	if _, known := p.byOrigin[kept.Origin]; known || len(p.byOrigin) < maxOrigins {
		p.byOrigin[kept.Origin] = kept
	}
}

// of returns the storage of the target's own origins, without the items of which omit is true.
func (p *pageStorage) of(target *policy.Target, omit func(value string) bool) (all []surface.Storage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for origin, kept := range p.byOrigin {
		kept.Local, kept.Session = maps.Clone(kept.Local), maps.Clone(kept.Session)
		for _, items := range []map[string]string{kept.Local, kept.Session} {
			maps.DeleteFunc(items, func(_, value string) bool { return omit(value) })
		}
		if u, err := wire.ParseURL(origin); err == nil && target.Admits(u) && len(kept.Local)+len(kept.Session) > 0 {
			all = append(all, kept)
		}
	}
	return all
}

// noteKept learns what the page keeps to itself, so that its tokens are masked and its sign-in can be copied.
func (e *env) noteKept(around surface.Surroundings) {
	for _, tag := range around.Stored {
		e.broker.Page.Learn(tag.Name, tag.Value, signs.FromPage)
	}
	if around.Storage == nil {
		return
	}
	e.storage.note(*around.Storage)
	for _, items := range []map[string]string{around.Storage.Local, around.Storage.Session} {
		for name, value := range items {
			e.broker.Page.Learn(name, value, signs.FromPage)
		}
	}
}
