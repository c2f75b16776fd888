package cli

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/agent/eval"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// evaluateRelease runs a release's suite under the release's own policy, from the store, and records its grade.
func evaluateRelease(ctx context.Context, o *options, suites []*eval.Suite, f evalFlags) error {
	s, err := o.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	a, owner, suite := s.Core(nil).Authority, identity.Owner(o.tenant), suites[0]
	err = o.asOwner(ctx, s, func(admin identity.Actor) error { // now, and not after a suite of minutes
		owner = admin
		return a.Check(ctx, admin, authority.AdminLoosens)
	})
	if err != nil {
		return err
	}
	release, source, err := a.Releases().ToGrade(ctx, owner, f.release)
	if err != nil {
		return err
	}
	if len(suites) != 1 || suite.Name != release.Evaluation.Suite {
		return fault.New(fault.InvalidInput, "release %.12s must pass the suite named %s", release.Digest, release.Evaluation.Suite).Next("Give that suite's file, and no other.")
	}
	for _, version := range release.Evaluation.Interfaces {
		if !slices.Contains(suite.Versions(), version) {
			return fault.New(fault.InvalidInput, "release %.12s names the interface %s, and the suite has only %q", release.Digest, version, suite.Versions()).Next("Add it to the suite's interfaces.")
		}
	}
	suite.Policy = &source
	for _, c := range suite.Cases {
		c.Target = cmp.Or(c.Target, release.Target)
	}
	report, err := f.Run(ctx, suites)
	if err != nil {
		return err
	}
	grade := authority.Grade{SuiteDigest: suite.Digest, Failed: report.Failed, Passed: map[string][]string{}, Provenance: report.Provenance}
	for _, r := range report.Results {
		if r.Passed && slices.Contains(r.Releases, release.Digest) {
			grade.Passed[r.Interface] = append(grade.Passed[r.Interface], r.Case)
		}
	}
	if report.Passed && len(grade.Passed) == 0 {
		return fault.New(fault.Conflict, "no case ran release %.12s, so nothing was recorded", release.Digest).Next("It needs cases on %s, and the browser %s.", release.Target, release.Program)
	}
	graded, err := a.Releases().RecordGrade(ctx, owner, release.Digest, grade)
	if err != nil {
		return err
	}
	if err := cmp.Or(reportEvaluation(o, report, f), a.Releases().CheckGrade(ctx, o.tenant, &graded[0])); err != nil {
		return err
	}
	warn("release %.12s has passed, and can be canaried or promoted", release.Digest)
	return nil
}
