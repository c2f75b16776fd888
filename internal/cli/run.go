package cli

import (
	"cmp"
	"context"
	"os"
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
	id, csv, xlsx string
	params        []string
	file          runner.File
	results       string
	dryRun        bool
}

func runCommand(o *options) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run TARGET OPERATION (--id ID --param NAME=VALUE... | --csv FILE --id-column COLUMN | --xlsx FILE --id-column COLUMN)",
		Short: "Play a declared operation with no model; run it again to send only what was never sent", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runOperation(cmd.Context(), o, args[0], args[1], f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.id, "id", "", "the operation `ID` of a single change")
	flags.StringArrayVar(&f.params, "param", nil, "a parameter, as `NAME=VALUE` (repeatable)")
	flags.StringVar(&f.csv, "csv", "", "a CSV `FILE` with a column for each parameter")
	flags.StringVar(&f.xlsx, "xlsx", "", "a workbook `FILE` with a column for each parameter")
	flags.StringVar(&f.file.IDColumn, "id-column", "", "the `COLUMN` that holds each row's operation id")
	flags.StringArrayVar(&f.file.Columns, "column", nil, "a parameter's column, if it has another name, as `PARAMETER=HEADING` (repeatable)")
	reading := &f.file.Options
	flags.StringVar(&reading.Sheet, "sheet", "", "the `NAME` of the workbook's sheet, if several have the columns")
	flags.StringVar(&reading.HiddenRows, "hidden-rows", "", "`WHAT` to do with a workbook's hidden rows: skip or include")
	flags.StringVar(&reading.DateOrder, "date-order", "", "the `ORDER` of day, month and year, dmy, mdy or ymd, where the file leaves it in doubt")
	flags.IntVar(&reading.Century, "century", 0, "the `YEAR`, 2000 or 1900, to add to a year of two digits")
	flags.IntVar(&reading.DateSystem, "date-system", 0, "the `YEAR`, 1900 or 1904, from which a CSV file's serial dates count")
	flags.StringVar(&reading.TimeZone, "time-zone", "", "the `ZONE`, such as Europe/Berlin, of times that need one and have none")
	flags.StringVar(&reading.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252, if it is not Unicode")
	flags.StringVar(&reading.Decimal, "decimal", "", "the decimal `MARK`, . or , where the file leaves it in doubt")
	flags.StringVar(&reading.Delimiter, "delimiter", "", "the `CHARACTER` between cells, where the file leaves it in doubt")
	flags.StringVar(&f.results, "results", "", "write each row's outcome to this CSV `FILE`")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check every row and print it as it was read, but send nothing")
	cmd.MarkFlagsOneRequired("id", "csv", "xlsx")
	cmd.MarkFlagsMutuallyExclusive("id", "csv", "xlsx")
	cmd.MarkFlagsMutuallyExclusive("param", "csv", "xlsx")
	for _, pair := range [][]string{{"id", "id-column"}, {"id", "column"}, {"csv", "sheet"}, {"csv", "hidden-rows"}, {"xlsx", "encoding"}, {"xlsx", "delimiter"}, {"dry-run", "results"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

// path is the file of rows, if there is one.
func (f runFlags) path() string { return cmp.Or(f.csv, f.xlsx) }

func (f runFlags) read(target *policy.Target, op *policy.Operation) (cases []runner.Case, problems []runner.Problem, err error) {
	if f.path() == "" {
		c, err := runner.FromPairs(target, op, f.id, f.params)
		return []runner.Case{c}, nil, err
	}
	if f.file.IDColumn == "" {
		return nil, nil, fault.New(fault.InvalidInput, "a file needs --id-column").Next("Name the column that holds each row's operation id.")
	}
	what := "the CSV file"
	if f.file.Workbook = f.xlsx != ""; f.file.Workbook {
		what = "the workbook"
	}
	if f.file.Data, err = readFile(f.path(), what, sheet.MaxSize); err != nil {
		return nil, nil, err
	}
	cases, problems, err = f.file.Cases(target, op)
	if err == nil && len(cases)+len(problems) == 0 {
		err = fault.New(fault.InvalidInput, "%s has a header but no rows", f.path()).Next("Check that it is the right file.")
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
	run := &runner.Run{Core: n.Core, Host: n.Host, Target: target, Task: "Run " + operation + " for " + cmp.Or(f.id, filepath.Base(f.path()))}
	more, err := run.Plan(ctx, op, cases)
	if problems = append(problems, more...); err != nil || len(problems) > 0 {
		if err != nil {
			return err
		}
		return reportProblems(o, f.path(), problems)
	}
	if f.dryRun {
		return printCases(o, cases)
	}
	var results *os.File
	if f.results != "" {
		if results, err = createResults(f.results, f.path(), o.policy); err != nil {
			return err
		}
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
	outcomes := run.Outcomes()
	if results != nil {
		if err := writeResults(results, outcomes); err != nil && stopped != nil {
			warn("%s", fault.Words(err))
		} else if err != nil {
			stopped = err
		}
	}
	return reportRun(o, outcomes, time.Since(started), stopped)
}
