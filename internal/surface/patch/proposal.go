package patch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync/atomic"

	"interlock/internal/change"
)

// A Proposal is a patch that waits for approval. It implements change.Proposal.
type Proposal struct {
	change.Fixed
	patch   Patch
	change  change.Change
	decided atomic.Bool
	applied func()
}

// Propose returns the patch as a proposal. Undoes is the effect that it reverses, if any. Applied is called once it is.
func (p Patch) Propose(undoes string, applied func(), context ...change.Field) *Proposal {
	p.ID = rand.Text()[:12]
	proposal := &Proposal{patch: p, change: p.describe(context), applied: applied}
	proposal.change.Undoes = undoes
	return proposal
}

// Rebuild returns the proposal that a check was made for, once its session has gone.
func Rebuild(check change.Check) (change.Proposal, error) {
	var p Patch
	if err := json.Unmarshal(check.Data, &p); err != nil {
		return nil, err
	}
	return p.Propose("", func() {}), nil
}

// Change describes the patch.
func (p *Proposal) Change() change.Change { return p.change }

// Drop makes sure that it is never applied.
func (p *Proposal) Drop() { p.decided.Store(true) }

// Connect locks the folder, and refuses if the originals have changed.
func (p *Proposal) Connect(ctx context.Context) (change.Sender, error) {
	f, err := lock(ctx, p.patch.Root)
	if err != nil {
		return nil, err
	}
	if err := p.patch.check(f); err != nil {
		f.unlock()
		return nil, err
	}
	return sender{p, f}, nil
}

type sender struct {
	*Proposal
	folder *folder
}

func (s sender) Abandon() { s.folder.unlock() }

func (s sender) Send(ctx context.Context) (change.Response, error) {
	defer s.Abandon()
	if err := ctx.Err(); err != nil || s.decided.Swap(true) {
		return change.Response{}, errors.Join(err, change.ErrNotSent)
	}
	err := s.patch.apply(s.folder)
	if err == nil {
		s.applied()
	}
	return change.Response{}, err
}
