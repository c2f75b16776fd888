package authority

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/change/shape"
	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Question is a shape that was seen, and that no one has answered for: a request that was dropped, or one of a showing round.
type Question struct {
	ID     string `json:"-"`
	Target string `json:"target"`
	shape.Seen
	Session string `json:"session"`
	// Round is set if an admin saw it while showing Interlock round, and not an agent.
	Round bool `json:"round,omitempty"`
}

const (
	questionKind = "question"
	maxQuestions = 600
)

// Ask lists a shape for people to answer. It may hold a page's values, so it is encrypted, and erased, with its session.
func (s Shapes) Ask(ctx context.Context, scope Scope, seen shape.Seen) error {
	return s.a.db.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		all, err := tx.Controls(questionKind)
		if err == nil && len(all) >= maxQuestions {
			err = tx.DeleteControl(questionKind, all[0].ID)
		}
		if err != nil {
			return err
		}
		key, err := s.a.keys.Hash(tx, true, questionKind, scope.Target, seen.Shape.Key(), fmt.Sprint(scope.Round))
		if err != nil {
			return err
		}
		for _, earlier := range all {
			if strings.HasSuffix(earlier.ID, " "+key) {
				err = cmp.Or(err, tx.DeleteControl(questionKind, earlier.ID))
			}
		}
		id := scope.Session + " " + key
		content, sealErr := s.a.keys.SealJSON(tx, scope.Session, questionKind+" "+id, Question{Target: scope.Target, Seen: seen, Session: scope.Session, Round: scope.Round})
		if err = cmp.Or(err, sealErr); err != nil {
			return err
		}
		return tx.PutControl(store.Control{Kind: questionKind, ID: id, Content: content}, time.Now().UnixMilli())
	})
}

// Questions returns those that are still open, oldest first.
func (s Shapes) Questions(ctx context.Context, admin identity.Actor) (open []Question, err error) {
	if err := admin.Require(identity.Administer); err != nil {
		return nil, err
	}
	tx, rules := s.a.db.Read(ctx, admin.Tenant), map[string][]policy.ShapeRule{}
	all, err := tx.Controls(questionKind)
	for i := 0; i < len(all) && err == nil; i++ {
		q := Question{ID: all[i].ID}
		session, _, _ := strings.Cut(q.ID, " ")
		if s.a.keys.OpenJSON(tx, session, questionKind+" "+q.ID, all[i].Content, &q) != nil || !admin.Reach.Covers(q.Target, nil) {
			continue // its session has been erased
		}
		if _, loaded := rules[q.Target]; !loaded {
			rules[q.Target], err = s.of(tx, q.Target)
		}
		if !slices.ContainsFunc(rules[q.Target], func(rule policy.ShapeRule) bool { return rule.Covers(q.Shape) }) {
			open = append(open, q)
		}
	}
	return open, err
}

// Dismiss takes questions off the list. They come back if their requests do.
func (s Shapes) Dismiss(ctx context.Context, admin identity.Actor, ids []string) error {
	return s.a.Apply(ctx, admin, AdminStops, func(tx *store.Tx) (_ audit.Entry, err error) {
		for i := 0; i < len(ids) && err == nil; i++ {
			err = tx.DeleteControl(questionKind, ids[i])
		}
		return Recorded, err
	})
}
