package authority

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// A Grade is how a release did, the last time that its suite was run on it.
type Grade struct {
	SuiteDigest string `json:"suite_digest"`
	Failed      int    `json:"failed" doc:"How many cases failed"`
	// Passed lists, for each version of the interface, the cases that passed and that ran this very release.
	Passed     map[string][]string `json:"passed"`
	Provenance []string            `json:"provenance" doc:"How far the expected answers can be trusted"`
	By         string              `json:"by"`
	At         string              `json:"at"`
}

// ToGrade returns a release that names a suite, and the policy that it runs.
func (rs Releases) ToGrade(ctx context.Context, admin identity.Actor, digest string) (r Release, source policy.Source, err error) {
	all, err := rs.List(ctx, admin)
	i := slices.IndexFunc(all, func(r Release) bool { return r.is(digest) })
	if i < 0 {
		return r, source, cmp.Or(err, noRelease(digest))
	}
	r = all[i]
	switch {
	case r.Evaluation == nil:
		return r, source, fault.New(fault.InvalidInput, "release %.12s names no suite", r.Digest).Next("Give %s an evaluation in the policy, which makes a new release.", r.Target)
	case r.Build != rs.a.build:
		return r, source, fault.New(fault.Conflict, "release %.12s is of another build of Interlock", r.Digest).Next("Run this with that build.")
	}
	source, _, err = rs.a.policies.get(rs.a.db.Read(ctx, admin.Tenant), r.Target+" "+r.Revision)
	return r, source, err
}

// RecordGrade replaces a release's grade. A canary that no longer passes is a candidate again, which ends its sessions.
func (rs Releases) RecordGrade(ctx context.Context, admin identity.Actor, digest string, grade Grade) ([]Release, error) {
	grade.By, grade.At = admin.Name, now()
	return rs.change(ctx, admin, digest, "release.graded", func(_ *store.Tx, r *Release, _ []Release) error {
		r.Grade = &grade
		if r.State == Canary && r.Shortfall() != "" {
			r.State, r.Share = Candidate, 0
		}
		return nil
	})
}

// Shortfall says how the release falls short of the evaluation that it names, or nothing if it does not.
func (r Release) Shortfall() string {
	switch {
	case r.Evaluation == nil:
		return ""
	case r.Grade == nil:
		return "has not been run on the suite " + r.Evaluation.Suite
	case r.Grade.Failed > 0:
		return "has failed the suite " + r.Evaluation.Suite
	}
	for _, version := range r.Evaluation.Interfaces {
		if len(r.Grade.Passed[version]) == 0 {
			return "has not passed the suite " + r.Evaluation.Suite + " on the interface " + version
		}
	}
	return ""
}

// CheckGrade returns nil if a release has passed its suite, and in it each regression case that closed an incident on its target.
func (rs Releases) CheckGrade(ctx context.Context, tenant string, r *Release) error {
	return rs.checkGrade(rs.a.db.Read(ctx, tenant), r)
}

func (rs Releases) checkGrade(tx *store.Tx, r *Release) error {
	if r.Evaluation == nil {
		return nil
	}
	shortfall := r.Shortfall()
	incidents, err := rs.a.incidents.list(tx)
	for _, incident := range incidents {
		name, inSuite := strings.CutPrefix(incident.RegressionCase, r.Evaluation.Suite+"/")
		missed := func(version string) bool { return !slices.Contains(r.Grade.Passed[version], name) }
		if shortfall == "" && inSuite && incident.Target == r.Target && slices.ContainsFunc(r.Evaluation.Interfaces, missed) {
			shortfall = "has not passed " + fault.Clip(incident.RegressionCase, 130) + ", the regression case that closed the incident of session " + incident.Session
		}
	}
	if err != nil || shortfall == "" {
		return err
	}
	return fault.New(fault.Conflict, "release %.12s %s", r.Digest, shortfall).Next("It needs a pass from `interlock eval SUITE.yaml --release %.12s`.", r.Digest)
}
