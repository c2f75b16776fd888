package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"interlock/internal/agent/runner"
	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
)

type runFlags struct {
	id, csv, xlsx    string
	params           []string
	file             runner.File
	results          string
	parallel         int
	dryRun, rehearse bool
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
	flags.StringArrayVar(&f.file.IDColumns, "id-column", nil, "the `COLUMN` that holds each row's operation id (repeatable: the cells are joined by /)")
	flags.StringVar(&f.file.IDPrefix, "id-prefix", "", "`TEXT` to put before each id, so that a later change to the same records has other ids")
	flags.StringArrayVar(&f.file.Without, "without", nil, "an optional `PARAMETER` that the file has no column for (repeatable)")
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
	flags.IntVar(&f.parallel, "parallel", 1, "the number of sessions, `N`, that send rows at once, here and on other nodes with this policy")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check every row and print it as it was read, but send nothing")
	flags.BoolVar(&f.rehearse, "rehearse", false, "play each row up to its held write, but send nothing")
	cmd.MarkFlagsOneRequired("id", "csv", "xlsx")
	cmd.MarkFlagsMutuallyExclusive("id", "csv", "xlsx")
	cmd.MarkFlagsMutuallyExclusive("param", "csv", "xlsx")
	for _, pair := range [][]string{{"id", "id-column"}, {"id", "id-prefix"}, {"id", "without"}, {"id", "column"}, {"csv", "sheet"}, {"csv", "hidden-rows"}, {"xlsx", "encoding"}, {"xlsx", "delimiter"}, {"dry-run", "results"}, {"dry-run", "rehearse"}, {"parallel", "rehearse"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

// path is the file of rows, if there is one.
func (f runFlags) path() string { return cmp.Or(f.csv, f.xlsx) }

func (f runFlags) read(op *runner.Operation) (cases []runner.Case, problems []runner.Problem, err error) {
	if f.path() == "" {
		c, err := op.FromPairs(f.id, f.params)
		return []runner.Case{c}, nil, err
	}
	if len(f.file.IDColumns) == 0 {
		return nil, nil, fault.New(fault.InvalidInput, "a file needs --id-column").Next("Name the column that holds each row's operation id.")
	}
	what := "the CSV file"
	if f.file.Workbook = f.xlsx != ""; f.file.Workbook {
		what = "the workbook"
	}
	if f.file.Data, err = readFile(f.path(), what, sheet.MaxSize); err != nil {
		return nil, nil, err
	}
	cases, problems, err = f.file.Cases(op)
	if err == nil && len(cases)+len(problems) == 0 {
		err = fault.New(fault.InvalidInput, "%s has a header but no rows", f.path()).Next("Check that it is the right file.")
	}
	return cases, problems, err
}
