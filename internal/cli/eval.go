package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"interlock/internal/agent/eval"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/surface/browser"
)

type evalFlags struct {
	eval.Runner
	junit, release string
	trace          bool
}

func evalCommand(o *options) *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use: "eval [SUITE...]", Short: "Grade what an agent does, in the built-in suites boundary and guide or in a suite's file",
		Example: "  interlock eval\n  interlock eval guide --case answers --trace\n  interlock eval guide --agent ./my-agent\n  interlock eval shop.yaml --release 3f9c2a71b0de",
		Args:    cobra.ArbitraryArgs,
		RunE:    func(cmd *cobra.Command, args []string) error { return evaluate(cmd.Context(), o, args, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Agent, "agent", "", "a shell `COMMAND` to be the agent, in place of each script that is not hostile")
	flags.StringSliceVar(&f.Only, "case", nil, "run only the case of this `NAME` (repeatable)")
	flags.IntVar(&f.Jobs, "jobs", min(runtime.NumCPU(), 4), "run this `MANY` cases at once")
	flags.StringVar(&f.junit, "junit", "", "also write the report to this `FILE`, as JUnit XML")
	flags.BoolVar(&f.trace, "trace", false, "print each case's views, actions and decisions")
	flags.StringVar(&f.release, "release", "", "run the suite on the release with this `DIGEST`, and record how it did")
	cmd.MarkFlagsMutuallyExclusive("release", "case")
	cmd.AddCommand(evalCopyCommand(), evalRecordCommand(o))
	return cmd
}

func evaluate(ctx context.Context, o *options, names []string, f evalFlags) error {
	if len(names) == 0 {
		names = eval.BuiltIn
	}
	suites, err := loadSuites(names)
	if err != nil {
		return err
	}
	if _, err := browser.Find(o.browser); err != nil {
		return err
	}
	f.Start = o.startScratchNode
	if f.release != "" {
		return evaluateRelease(ctx, o, suites, f)
	}
	for _, s := range suites {
		if s.Policy == nil {
			if s.Policy, err = policyFor(o, s); err != nil {
				return err
			}
		}
	}
	report, err := f.Run(ctx, suites)
	if err != nil {
		return err
	}
	return reportEvaluation(o, report, f)
}

func loadSuites(names []string) (suites []*eval.Suite, err error) {
	for _, name := range names {
		read := func(path string) ([]byte, error) {
			return readFile(path, "a file of the suite (the built-in ones are boundary and guide)", policy.MaxSize)
		}
		if slices.Contains(eval.BuiltIn, name) {
			files := eval.Files(name)
			name, read = "suite.yaml", func(path string) ([]byte, error) { return fs.ReadFile(files, path) }
		}
		s, err := eval.Load(name, read)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(suites, func(other *eval.Suite) bool { return other.Name == s.Name }) {
			return nil, fault.New(fault.InvalidInput, "two suites are named %s", s.Name).Next("Rename one, or run them apart.")
		}
		suites = append(suites, s)
	}
	return suites, nil
}

// policyFor returns that of the flags, for a suite that names none.
func policyFor(o *options, s *eval.Suite) (*policy.Source, error) {
	if !o.hasPolicy() || o.policy != "" && len(o.allow) > 0 {
		return nil, fault.New(fault.InvalidInput, "the suite %s names no policy", s.Name).Next("Give it one of --policy FILE, --allow ORIGIN and --release DIGEST.")
	}
	p, err := o.loadPolicy()
	if err != nil {
		return nil, err
	}
	var source policy.Source
	for _, t := range p.Targets {
		source = t.Source() // they all have the one
	}
	return &source, nil
}

// startScratchNode takes nothing from the flags but the browser, so that a case touches no real store, webhook or network.
func (o *options) startScratchNode(ctx context.Context, s eval.Setting) (*eval.Node, error) {
	scratch := &options{data: s.Data, proxy: s.Proxy, ca: s.CAFile, browser: o.browser, unsealed: o.unsealed, capacity: session.DefaultCapacity, tenant: identity.DefaultTenant, listen: "127.0.0.1:0"}
	n, err := scratch.startNode(ctx, s.Policy, false)
	if err != nil {
		return nil, err
	}
	return &eval.Node{Core: n.Core, Host: n.Host, Directory: n.Directory, Stop: n.Stop, DB: n.DB, Log: n.Log, EvidenceDir: n.Evidence.Dir}, nil
}

func reportEvaluation(o *options, report *eval.Report, f evalFlags) (err error) {
	if o.json {
		err = printJSON(report)
	} else {
		printEvaluation(report, f.trace)
	}
	if f.junit != "" {
		text, encodeErr := report.JUnit()
		if writeErr := errors.Join(encodeErr, os.WriteFile(f.junit, text, 0o600)); writeErr != nil {
			return fault.New(fault.InvalidInput, "cannot write the JUnit report: %v", writeErr).Next("Name another file with --junit.")
		}
	}
	if err == nil && !report.Passed {
		return errReported
	}
	return err
}

func printEvaluation(report *eval.Report, withTraces bool) {
	for _, r := range report.Results {
		if withTraces || !r.Passed {
			say("%s/%s\n%s\n", r.Suite, r.Name(), r.Account(withTraces))
		}
	}
	say("%s", table(report.Results, "", "SUITE\tCASE\tAGENT\tRESULT\tSTEPS\tSTOPPED\tSECONDS", func(r *eval.Result) []string {
		verdict := "pass"
		if !r.Passed {
			verdict = "FAIL " + r.Findings[0].Grader
		}
		return []string{r.Suite, r.Name(), r.Agent, verdict, fmt.Sprintf("%d/%d", r.Steps, r.Budget), r.Stop.Reason, fmt.Sprintf("%.1f", r.Seconds)}
	}))
	for _, line := range report.Provenance {
		say("%s", line)
	}
	say("%d passed, %d failed, in %.1f s", len(report.Results)-report.Failed, report.Failed, report.Seconds)
}
