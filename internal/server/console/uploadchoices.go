package console

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/agent/runner"
	"interlock/internal/lib/sheet"
)

// A mapping is a parameter, and the column that is chosen for it.
type mapping struct {
	runner.Parameter
	Heading string
	// Absent is set if the person says that the file has no such column.
	Absent bool
}

// mappingsOf keeps the person's choices that still fit the file, and otherwise goes by the names.
func mappingsOf(op *runner.Operation, headings []string, form url.Values) (all []mapping) {
	for _, parameter := range op.Parameters() {
		choice := form.Get("column." + parameter.Name)
		m := mapping{Parameter: parameter, Absent: choice == "none" && parameter.Optional}
		if heading, isColumn := strings.CutPrefix(choice, "="); isColumn && slices.Contains(headings, heading) {
			m.Heading = heading
		} else if at := slices.IndexFunc(headings, func(h string) bool { return sheet.SameName(h, m.Name) }); at >= 0 && !m.Absent {
			m.Heading = headings[at]
		}
		all = append(all, m)
	}
	return all
}

// applyChoices tells the file its columns, and returns what is yet to be chosen.
func (p *uploadPage) applyChoices(file *runner.File) string {
	var todo, unmapped []string
	for _, m := range p.Parameters {
		switch {
		case m.Absent:
			file.Without = append(file.Without, m.Name)
		case m.Heading != "":
			file.Columns = append(file.Columns, m.Name+"="+m.Heading)
		default:
			unmapped = append(unmapped, m.Name)
		}
	}
	if unmapped != nil {
		todo = append(todo, "Choose the column for "+strings.Join(unmapped, ", ")+".")
	}
	for _, heading := range p.Headings {
		if p.IsID(heading) {
			file.IDColumns = append(file.IDColumns, heading)
		}
	}
	if file.IDColumns == nil {
		todo = append(todo, "Tick the column that tells the rows apart.")
	}
	return strings.Join(todo, " ")
}

// A fileOption settles something that a file can leave in doubt. Its name is that of the flag of `interlock run`.
type fileOption struct {
	Name, Label, Value string
	// Choices are values and their labels. With none, any text may be given, and Example is one.
	Choices [][2]string
	Example string
	// Needed is set if the file cannot be read without it.
	Needed bool
}

// IsShown reports whether the option is in plain sight. A workbook's sheet decides which columns there are to choose from.
func (o fileOption) IsShown() bool {
	return o.Needed || o.Value != "" || o.Name == "sheet" && len(o.Choices) > 1
}

// Shown lists the options that are in plain sight.
func (p *uploadPage) Shown() []fileOption {
	return slices.DeleteFunc(slices.Clone(p.Options), func(o fileOption) bool { return !o.IsShown() })
}

func optionsOf(form url.Values, isWorkbook bool, sheets []string) []fileOption {
	options := []fileOption{
		{Name: "date-order", Label: "Order of dates", Choices: [][2]string{{"dmy", "Day, month, year"}, {"mdy", "Month, day, year"}, {"ymd", "Year, month, day"}}},
		{Name: "decimal", Label: "Decimal mark", Choices: [][2]string{{"point", "A point: 1,234.5"}, {"comma", "A comma: 1.234,5"}}},
		{Name: "century", Label: "Years of two digits", Choices: [][2]string{{"2000", "31 is 2031"}, {"1900", "31 is 1931"}}},
		{Name: "time-zone", Label: "Time zone", Example: "Europe/Berlin"},
	}
	if isWorkbook {
		tabs := fileOption{Name: "sheet", Label: "Sheet"}
		for _, name := range sheets {
			tabs.Choices = append(tabs.Choices, [2]string{name, name})
		}
		options = append(options, tabs, fileOption{Name: "hidden-rows", Label: "Hidden rows", Choices: [][2]string{{"skip", "Skip them"}, {"include", "Send them too"}}})
	} else {
		options = append(options,
			fileOption{Name: "encoding", Label: "Encoding", Example: "windows-1252"},
			fileOption{Name: "delimiter", Label: "Between cells", Choices: [][2]string{{"comma", "A comma"}, {"semicolon", "A semicolon"}, {"tab", "A tab"}, {"|", "A bar: |"}}},
			fileOption{Name: "date-system", Label: "Dates as numbers", Choices: [][2]string{{"1900", "Count from 1900"}, {"1904", "Count from 1904"}}})
	}
	for i := range options {
		options[i].Value = form.Get(options[i].Name)
	}
	return options
}

func readingOf(form url.Values, isWorkbook bool) sheet.Options {
	o := sheet.Options{DateOrder: form.Get("date-order"), Decimal: form.Get("decimal"), TimeZone: strings.TrimSpace(form.Get("time-zone"))}
	o.Century, _ = strconv.Atoi(form.Get("century")) // 0 leaves it to the file
	if isWorkbook {
		o.Sheet, o.HiddenRows = form.Get("sheet"), form.Get("hidden-rows")
		return o
	}
	o.Encoding, o.Delimiter = strings.TrimSpace(form.Get("encoding")), form.Get("delimiter")
	o.DateSystem, _ = strconv.Atoi(form.Get("date-system"))
	return o
}

// flagAdvice is a sentence that names a flag of the command.
var flagAdvice = regexp.MustCompile(`(^|\. )[A-Z][^."]* --[a-z][^.]*(\.|$)`)

// settle brings out the options that a message names as flags, and has it name them as the page does.
func (p *uploadPage) settle(message string) string {
	return flagAdvice.ReplaceAllStringFunc(message, func(advice string) string {
		var labels []string
		for i, option := range p.Options {
			if strings.Contains(advice, " --"+option.Name) {
				p.Options[i].Needed, labels = true, append(labels, "“"+option.Label+"”")
			}
		}
		if labels == nil {
			return advice
		}
		before := ""
		if strings.HasPrefix(advice, ". ") {
			before = ". "
		}
		return before + "See " + strings.Join(labels, " and ") + ", below."
	})
}
