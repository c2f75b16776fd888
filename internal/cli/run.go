package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/agent/runner"
	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
	"interlock/internal/policy"
)

type runFlags struct {
	id, csv, idColumn string
	params            []string
	sheet             sheet.Options
	dryRun            bool
}

func runCommand(o *options) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run TARGET OPERATION (--id ID --param NAME=VALUE... | --csv FILE --id-column COLUMN)",
		Short: "Play a declared operation with no model; run it again to send only what was never sent", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runOperation(cmd.Context(), o, args[0], args[1], f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.id, "id", "", "the operation `ID` of a single change")
	flags.StringArrayVar(&f.params, "param", nil, "a parameter, as `NAME=VALUE` (repeatable)")
	flags.StringVar(&f.csv, "csv", "", "a `FILE` with a column for each parameter")
	flags.StringVar(&f.idColumn, "id-column", "", "the `COLUMN` that holds each row's operation id")
	flags.StringVar(&f.sheet.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252, if it is not Unicode")
	flags.StringVar(&f.sheet.Decimal, "decimal", "", "the decimal `MARK`, . or , where the file leaves it in doubt")
	flags.StringVar(&f.sheet.Delimiter, "delimiter", "", "the `CHARACTER` between cells, where the file leaves it in doubt")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check every row and print it as it was read, but send nothing")
	cmd.MarkFlagsOneRequired("id", "csv")
	cmd.MarkFlagsMutuallyExclusive("id", "csv")
	cmd.MarkFlagsMutuallyExclusive("param", "csv")
	cmd.MarkFlagsRequiredTogether("csv", "id-column")
	return cmd
}

func (f runFlags) read(target *policy.Target, op *policy.Operation) ([]runner.Case, []runner.Problem, error) {
	if f.csv == "" {
		c, err := runner.FromPairs(target, op, f.id, f.params)
		return []runner.Case{c}, nil, err
	}
	data, err := readFile(f.csv, "the CSV file", sheet.MaxSize)
	if err != nil {
		return nil, nil, err
	}
	cases, problems, err := runner.FromCSV(target, op, data, f.idColumn, f.sheet)
	if err == nil && len(cases)+len(problems) == 0 {
		err = fault.New(fault.InvalidInput, "%s has a header but no rows", f.csv).Next("Check that it is the right file.")
	}
	return cases, problems, err
}

func runOperation(ctx context.Context, o *options, targetName, operation string, f runFlags) error {
	p, err := o.loadPolicy()
	if err != nil {
		return err
	}
	target, err := p.Target(o.tenant, targetName)
	if err != nil {
		return err
	}
	op, err := target.Operation(operation)
	if err != nil {
		return err
	}
	cases, problems, err := f.read(target, op)
	if err != nil {
		return err
	}
	n, err := o.startNode(ctx, p, true)
	if err != nil {
		return err
	}
	defer n.Stop()
	run := &runner.Run{Core: n.Core, Host: n.Host, Target: target, Task: "Run " + operation + " for " + cmp.Or(f.id, filepath.Base(f.csv))}
	more, err := run.Plan(ctx, op, cases)
	if problems = append(problems, more...); err != nil || len(problems) > 0 {
		if err != nil {
			return err
		}
		return reportProblems(o, f.csv, problems)
	}
	if f.dryRun {
		return printCases(o, cases)
	}
	run.Waiting = func(table api.Effect) {
		warn("%d row(s) of %s need a person's approval, once, at %s\nSign in with `interlock console`. Waiting; the request stands if you stop.", len(table.Rows), table.Operation, table.ApprovalURL)
	}
	run.Progress = progress(len(cases), "rows")
	started := time.Now()
	stopped := run.Do(ctx)
	if ctx.Err() != nil {
		stopped = fault.New(fault.Unavailable, "the run was interrupted").Next("Run the same command again: it sends only what was never sent.")
	}
	return reportRun(o, run.Outcomes(), time.Since(started), stopped)
}
