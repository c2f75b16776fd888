package authority

import (
	"cmp"
	"context"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A Scope is what was fixed when a session opened.
type Scope struct {
	Session string          `json:"session"`
	Actor   identity.Actor  `json:"actor"`
	User    *identity.Actor `json:"user,omitempty"` // for whom the actor acts
	Task    string          `json:"task,omitempty"`
	Target  string          `json:"target"`
	// Base is the target's first origin, if it has one.
	Base     string       `json:"base,omitempty"`
	Account  string       `json:"account,omitempty"`
	Resource string       `json:"resource,omitempty"`
	Level    policy.Level `json:"level"`
	Expires  time.Time    `json:"expires_at"`

	// Revision is of the policy that it runs under, and FileRevision of the file's, which may be a candidate.
	Revision     string `json:"policy_revision"`
	FileRevision string `json:"filed_revision"`
	Terms        string `json:"policy_terms"`
	Build        string `json:"build"`
	Program      string `json:"program"`
	Release      string `json:"release"`
	// Secrets are digests of its secrets' sources, so that a process with no policy knows which switches cover it.
	Secrets []string `json:"secrets,omitempty"`
	// LoginSecrets are the same of a saved login, which no policy names.
	LoginSecrets []string `json:"login_secrets,omitempty"`
	// Node is where the other nodes reach the one that runs it.
	Node string `json:"-"`
	// Guarded is set if that node does not trust the data folder.
	Guarded bool `json:"-"`
	// Reader is set for a session that only reads back what another has sent.
	Reader bool `json:"reader,omitempty"`
	// Round is set for a session in which an admin shows Interlock round, and no agent acts.
	Round bool `json:"round,omitempty"`
	// Strict is set if its target has a profile, so that a node with no policy knows it too.
	Strict bool `json:"strict,omitempty"`
	// Player is set for a session that sends approved writes from the queue. It is in their agent's name, but no agent can act in it.
	Player bool `json:"player,omitempty"`
}

// A Request asks for a session.
type Request struct {
	Actor                       identity.Actor
	User, Target, Account, Task string
}

// Scope returns the scope of a session that opened now, under the policy in force and before its release is chosen.
// It tells nothing of a target that is out of the actor's reach.
func (a *Authority) Scope(ctx context.Context, r Request) (Scope, error) {
	tx := a.db.Read(ctx, r.Actor.Tenant)
	user, err := actingFor(tx, r.Actor, r.User)
	if err != nil {
		return Scope{}, err
	}
	if err := a.db.CheckRegion(tx); err != nil {
		return Scope{}, err
	}
	trusts, err := a.trust.Holds(tx)
	if err != nil {
		return Scope{}, err
	}
	s := Scope{Session: store.NewID("s"), Actor: r.Actor, User: user, Task: r.Task, Build: a.build, Guarded: !trusts}
	t, err := a.Policy().TargetAmong(r.Actor.Tenant, r.Target, func(name string) bool { return s.covers(name, nil) })
	if err != nil {
		return Scope{}, err
	}
	//without:account r.Account = ""
	if r.Account != "" && r.Account != t.Account {
		return Scope{}, fault.New(fault.Forbidden, "%s is not worked in as the account %q", t.Name(), fault.Clip(r.Account, 100)).Next("Choose the target that policy gives that account.")
	}
	s.Level = min(t.Level, r.Actor.Reach.Ceiling(), cmp.Or(user, &r.Actor).Reach.Ceiling())
	s.runUnder(t)
	s.FileRevision = s.Revision
	return s, nil
}

// ReaderScope returns the scope of a session in which Interlock itself reads back a page.
func (a *Authority) ReaderScope(t *policy.Target, task string) Scope {
	s := Scope{Session: store.NewID("s"), Actor: identity.Actor{Tenant: t.Tenant, ID: "readback", Name: "readback"}, Task: task, Build: a.build, Reader: true}
	s.runUnder(t)
	return s
}

func (s *Scope) runUnder(t *policy.Target) {
	lifetime, _, _ := t.Limits.Durations()
	s.Target, s.Base, s.Account, s.Revision, s.Terms, s.Expires = t.Name(), t.Base(), t.Account, t.Revision(), t.Terms(), time.Now().Add(lifetime)
	s.Strict, s.Secrets = t.Strict(), secretsOf(t)
}

// SetProgram completes the scope with the build of the program that runs its interface.
func (s *Scope) SetProgram(program string) {
	s.Program, s.Release = program, change.Hash(s.Build, program, s.Revision)
}

// IsFor reports whether two scopes are of the same agent, for the same person, on the same part of a target.
func (s Scope) IsFor(other Scope) bool {
	return s.Actor.ID == other.Actor.ID && s.Row(0).UserID == other.Row(0).UserID && s.Target == other.Target && s.Resource == other.Resource
}

// RunAs moves a queued write's scope to the release of the session that plays it.
func (s *Scope) RunAs(player Scope) {
	s.Revision, s.FileRevision, s.Build, s.Program, s.Release = player.Revision, player.FileRevision, player.Build, player.Program, player.Release
	s.LoginSecrets = player.LoginSecrets
}

// Row returns the session as it is first stored.
func (s Scope) Row(leaseUntil int64) store.Session {
	return store.Session{
		ID: s.Session, ActorID: s.Actor.ID, UserID: cmp.Or(s.User, &identity.Actor{}).ID, Target: s.Target, OpenedAt: time.Now().UnixMilli(), LeaseUntil: leaseUntil, Node: s.Node,
		Guarded: s.Guarded,
	}
}

// Who names the actor and the user for deny rules.
func (s Scope) Who() policy.Who {
	return policy.Who{Name: s.Actor.Name, User: cmp.Or(s.User, &identity.Actor{}).Name}
}

// covers needs the actor and the user as their keys now stand.
func (s Scope) covers(target string, operation *string) bool {
	return s.Actor.Reach.Covers(target, operation) && (s.User == nil || s.User.Reach.Covers(target, operation))
}

// Unattended reports whether the session sends an operation with no person. Below level 3, none.
func (s Scope) Unattended(op *policy.Operation) bool {
	return op.Unattended() && s.Level >= policy.Execute
}

// Offers reports whether a session that has just opened may prepare an operation.
func (s Scope) Offers(operation string) bool { return s.covers(s.Target, &operation) }

func actingFor(tx *store.Tx, agent identity.Actor, name string) (*identity.Actor, error) {
	if name == "" && agent.Reach.For == nil {
		return nil, nil
	}
	var names []string
	for _, id := range agent.Reach.For {
		user, err := identity.Current(tx, identity.Actor{ID: id})
		switch {
		case fault.Is(err, fault.Unauthenticated):
		case err != nil:
			return nil, err
		case user.Name == name || name == "" && len(agent.Reach.For) == 1:
			return &user, nil
		default:
			names = append(names, user.Name)
		}
	}
	refusal := fault.New(fault.Forbidden, "the key of %s does not act for %q", agent.Name, fault.Clip(name, 100))
	if name == "" {
		refusal.Message = "the key of " + agent.Name + " acts only for a person"
	}
	if names == nil {
		return nil, refusal.Next("An admin can make one that does, with `interlock key create --role agent --for NAME`.")
	}
	return nil, refusal.Next("Open the session with user, as one of: %s.", strings.Join(names, ", "))
}

func secretsOf(t *policy.Target) (digests []string) {
	for _, source := range t.Secrets() {
		digests = append(digests, digestOfSource(source))
	}
	return digests
}

func digestOfSource(source string) string { return change.Hash(strings.ToLower(source))[:16] }
