package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

func reportReleases(releases []authority.Release, err error) (any, string, error) {
	return map[string]any{"releases": releases}, table(releases, "no target runs only admitted releases", "DIGEST\tTARGET\tSTATE\tSUITE\tBUILD\tBROWSER\tPOLICY\tFIRST SEEN",
		func(r authority.Release) []string {
			return []string{r.Digest[:12], r.Target, r.Standing(), describeGrade(r), fmt.Sprintf("%.8s", r.Build), r.Program, r.Revision[:8], r.Seen}
		}), err
}

func describeGrade(r authority.Release) string {
	if r.Evaluation == nil {
		return "none named"
	}
	return cmp.Or(r.Shortfall(), "has passed "+r.Evaluation.Suite)
}

func releaseCommand(o *options) *cobra.Command {
	var share int
	canary := o.administer("canary DIGEST", "Give a candidate a share of new sessions, once it has passed its suite", cobra.ExactArgs(1),
		func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
			return reportReleases(s.Authority.Releases().StartCanary(ctx, owner, args[0], share))
		})
	canary.Flags().IntVar(&share, "share", 10, "the `PERCENT` of new sessions")
	return group("release", "Admit the builds and policies that unattended targets run",
		o.administer("list", "List releases, oldest first", cobra.NoArgs,
			func(ctx context.Context, s openStore, owner identity.Actor, _ []string) (any, string, error) {
				return reportReleases(s.Authority.Releases().List(ctx, owner))
			}),
		canary,
		o.administer("promote DIGEST", "Admit a release, and retire the one that was", cobra.ExactArgs(1),
			func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
				return reportReleases(s.Authority.Releases().Promote(ctx, owner, args[0]))
			}),
		o.administer("rollback DIGEST", "Disable a release, and admit again the one that it replaced", cobra.ExactArgs(1),
			func(ctx context.Context, s openStore, owner identity.Actor, args []string) (any, string, error) {
				return reportReleases(s.Authority.Releases().RollBack(ctx, owner, args[0]))
			}))
}
