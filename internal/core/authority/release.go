package authority

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// shortDigest is how much of a release's digest is enough to name it.
const shortDigest = 12

// Where a release stands.
const (
	Admitted   = "admitted"
	Candidate  = "candidate"
	Canary     = "canary"
	Retired    = "retired"
	RolledBack = "rolled_back"
)

// A Release is one build of Interlock and of its browser, with one revision of a target's policy.
type Release struct {
	Digest   string `json:"digest"`
	Target   string `json:"target"`
	State    string `json:"state" enum:"admitted,candidate,canary,retired,rolled_back"`
	Share    int    `json:"share,omitempty" doc:"The percentage of new sessions that a canary gets"`
	Build    string `json:"build"`
	Program  string `json:"program"`
	Revision string `json:"policy_revision"`
	Terms    string `json:"policy_terms"`
	Seen     string `json:"first_seen"`
	// Replaced is the release that this one was promoted over.
	Replaced string `json:"replaced,omitempty"`
	// Evaluation is what its policy says that it must pass.
	Evaluation *policy.Evaluation `json:"evaluation,omitempty"`
	Grade      *Grade             `json:"grade,omitempty"`
}

// Releases are the releases of a tenant's gated targets.
type Releases struct{ a *Authority }

// Releases returns the releases.
func (a *Authority) Releases() Releases { return Releases{a} }

func (r Release) is(digest string) bool {
	return len(digest) >= shortDigest && strings.HasPrefix(r.Digest, digest)
}

func noRelease(digest string) error {
	return fault.New(fault.NotFound, "there is no release %q", fault.Clip(digest, 64)).Next("Give at least %d characters of a digest from `interlock release list`.", shortDigest)
}

func (rs Releases) put(tx *store.Tx, r Release) error {
	return rs.a.releases.put(tx, r.Target+" "+r.Digest, r)
}

func (rs Releases) of(tx *store.Tx, target string) ([]Release, error) {
	all, err := rs.a.releases.list(tx)
	return slices.DeleteFunc(all, func(r Release) bool { return r.Target != target }), err
}

// Register records the release that a gated target would run here. Its first is admitted, and any later one is a candidate.
func (rs Releases) Register(ctx context.Context, t *policy.Target, program string) (r Release, err error) {
	r = Release{
		Digest: change.Hash(rs.a.build, program, t.Revision()), Target: t.Name(), State: Admitted,
		Build: rs.a.build, Program: program, Revision: t.Revision(), Terms: t.Terms(), Seen: now(), Evaluation: t.Evaluation,
	}
	err = rs.a.db.Write(ctx, t.Tenant, func(tx *store.Tx) error {
		known, err := rs.of(tx, t.Name())
		if i := slices.IndexFunc(known, func(k Release) bool { return k.Digest == r.Digest }); i >= 0 {
			r = known[i]
			return nil
		}
		if len(known) > 0 {
			r.State = Candidate
		}
		if err == nil {
			_, err = rs.a.log.Append(tx, audit.Entry{Content: releaseSeen{r}})
		}
		if err != nil {
			return err
		}
		if err := rs.a.StorePolicy(tx, t); err != nil {
			return err
		}
		return rs.put(tx, r)
	})
	return r, err
}

// Choose settles which release a new session runs, and returns its target. Program is called only if that is in question.
// While only steps and screens differ, the admitted policy runs beside the file's; any other change outdates it.
func (rs Releases) Choose(ctx context.Context, s *Scope, program func(*policy.Target) (string, error)) (*policy.Target, error) {
	tx := rs.a.db.Read(ctx, s.Actor.Tenant)
	inFile, err := rs.a.Target(tx, s.Target, s.FileRevision)
	if err != nil || !inFile.Gated() {
		return inFile, err
	}
	build, err := program(inFile)
	if err != nil {
		return nil, err
	}
	own, err := rs.Register(ctx, inFile, build)
	if err != nil || own.State == Admitted || own.State == Canary && rand.IntN(100) < own.Share {
		return inFile, err
	}
	known, err := rs.of(tx, s.Target)
	for _, r := range known {
		if r.State == Admitted && r.Build == own.Build && r.Program == own.Program && r.Terms == own.Terms {
			admitted, err := rs.a.Target(tx, s.Target, r.Revision)
			if err == nil {
				s.runUnder(admitted)
			}
			return admitted, err
		}
	}
	s.SetProgram(build)
	if err != nil {
		return nil, err
	}
	if err := rs.a.checkSwitches(tx, *s, inFile, Need{}); err != nil {
		return nil, err
	}
	return nil, error(fault.New(fault.NeedsPerson,
		"%s runs only admitted releases, and this build, browser and policy make release %.12s, which is %s", s.Target, own.Digest, own.Standing()).
		Next("An admin can admit it with `interlock release promote %.12s`, or try it with `interlock release canary %.12[1]s --share 10`.", own.Digest))
}

// Standing says the release's state in words.
func (r Release) Standing() string {
	switch r.State {
	case Canary:
		return fmt.Sprintf("a canary on %d%% of sessions", r.Share)
	case Candidate:
		return "a candidate"
	}
	return strings.ReplaceAll(r.State, "_", " ")
}

// List returns the tenant's, oldest first.
func (rs Releases) List(ctx context.Context, person identity.Actor) ([]Release, error) {
	if err := person.Require(identity.Audit); err != nil {
		return nil, err
	}
	all, err := rs.a.releases.list(rs.a.db.Read(ctx, person.Tenant))
	return slices.DeleteFunc(all, func(r Release) bool { return !person.Reach.Covers(r.Target, nil) }), err
}
