package runner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
	"interlock/internal/policy"
)

// A Parameter is one that a file may have a column for.
type Parameter struct {
	Name, Description string
	Optional          bool
}

// Parameters lists those of the whole chain, by name.
func (o *Operation) Parameters() (all []Parameter) {
	known := o.schemas()
	for _, name := range slices.Sorted(maps.Keys(known)) {
		description, _ := known[name]["description"].(string)
		all = append(all, Parameter{name, description, o.isOptional(name)})
	}
	return all
}

// isOptional reports whether every operation that has the parameter can do without it.
func (o *Operation) isOptional(name string) bool {
	return !slices.ContainsFunc(o.Chain, func(op *policy.Operation) bool { return op.Params[name] != nil && !op.IsOptional(name) })
}

// table reads the file, and returns the column of each parameter that has one.
func (f File) table(op *Operation) (*sheet.Table, map[string]string, error) {
	needed, optional, err := f.headings(op)
	if err != nil {
		return nil, nil, err
	}
	table, err := f.read(needed, optional)
	if err != nil && op.Target.Compensates(op.Chain[0]) && len(f.Columns) == 0 { // what it undoes may fix every parameter
		if ids, idErr := f.read(nil, nil); idErr == nil {
			return ids, nil, nil
		}
	}
	if unread, is := errors.AsType[*fault.Error](err); is && strings.HasPrefix(unread.Message, "the header lacks") {
		err = unread.Next("%s If a parameter's column has another name, give --column PARAMETER=HEADING.", unread.Hint)
	}
	if err != nil {
		return nil, nil, err
	}
	columns := map[string]string{}
	for name, heading := range needed {
		columns[name], _ = table.Column(heading)
	}
	var missing []string
	for _, name := range optional {
		if column, has := table.Column(name); has {
			columns[name] = column
		} else {
			missing = append(missing, name)
		}
	}
	if missing != nil && len(table.Unused) > 0 {
		return nil, nil, fault.New(fault.InvalidInput, "no column is named for the optional %s, and the file has columns that nothing uses: %s",
			strings.Join(missing, ", "), fault.Clip(fmt.Sprintf("%q", table.Unused), 300)).
			Next("If one of them holds it, give --column %s=HEADING. If none does, give --without %s.", missing[0], strings.Join(missing, " --without "))
	}
	return table, columns, nil
}

// headings returns the heading of each parameter that must have a column, and the parameters that may.
func (f File) headings(op *Operation) (needed map[string]string, optional []string, err error) {
	needed, known := map[string]string{}, op.schemas()
	names := slices.Sorted(maps.Keys(known))
	for _, pair := range f.Columns {
		name, heading, _ := strings.Cut(pair, "=")
		if known[name] == nil || strings.TrimSpace(heading) == "" || needed[name] != "" {
			return nil, nil, fault.New(fault.InvalidInput, "--column %q is not PARAMETER=HEADING for one of the parameters, given once", fault.Clip(pair, 80)).
				Next("The parameters of %s are: %s.", op.Chain[0].Name(), strings.Join(names, ", "))
		}
		needed[name] = heading
	}
	for _, name := range f.Without {
		if known[name] == nil || !op.isOptional(name) || needed[name] != "" {
			return nil, nil, fault.New(fault.InvalidInput, "--without %q is not an optional parameter that has no --column", fault.Clip(name, 80)).
				Next("The parameters of %s are: %s.", op.Chain[0].Name(), strings.Join(names, ", "))
		}
	}
	for _, name := range names {
		switch {
		case needed[name] != "" || slices.Contains(f.Without, name):
		case op.isOptional(name):
			optional = append(optional, name)
		default:
			needed[name] = name
		}
	}
	return needed, optional, nil
}

func (f File) read(needed map[string]string, optional []string) (*sheet.Table, error) {
	o := f.Options
	o.Optional = optional
	// One column may give the id and several parameters, however each spells it.
	for _, heading := range append(slices.Sorted(maps.Values(needed)), f.IDColumns...) {
		if !slices.ContainsFunc(o.Columns, func(other string) bool { return sheet.SameName(heading, other) }) {
			o.Columns = append(o.Columns, heading)
		}
	}
	if f.Workbook {
		return sheet.ReadWorkbook(f.Data, o)
	}
	return sheet.Read(f.Data, o)
}
