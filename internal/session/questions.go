package session

import (
	"context"
	"log/slog"
	"sync"

	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
)

// questions lists, for people to answer, the shapes that a session's pages use and no one has answered for. Any goroutine may use it.
type questions struct {
	*env
	shapes authority.Shapes
	mu     sync.Mutex
	asked  map[string]bool
}

// maxAsked keeps one page from filling the list.
const maxAsked = 300

func (q *questions) ask(ctx context.Context, all []shape.Seen) {
	if !q.target.RemembersReads() || q.scope.Reader {
		return
	}
	for _, seen := range all {
		s := seen.Shape
		q.mu.Lock()
		isNew := !q.asked[s.Key()] && len(q.asked) < maxAsked
		if isNew {
			q.asked[s.Key()] = true
		}
		q.mu.Unlock()
		if !isNew || q.broker.Redact(s.String()) != s.String() {
			continue
		}
		if err := q.shapes.Ask(context.WithoutCancel(ctx), q.scope, seen); err != nil {
			slog.Warn("a question about a read could not be stored", "error", err)
		}
	}
}

// askDropped is for a held request that the agent went on without.
func (q *questions) askDropped(ctx context.Context, w *effect.Write) {
	for i := 0; i < len(w.Shapes) && w.Changes == nil; i++ {
		q.ask(ctx, []shape.Seen{{Shape: w.Shapes[i], Likely: w.Likely, HasCode: w.HasCode}})
	}
}
