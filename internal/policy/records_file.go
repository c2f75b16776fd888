package policy

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"interlock/internal/fault"
)

// A FileSource is an export on Interlock's own machine.
type FileSource struct {
	Path      string            `yaml:"path"`
	Format    string            `yaml:"format"`
	Encoding  string            `yaml:"encoding"`
	Delimiter string            `yaml:"delimiter"` // of CSV
	Rows      string            `yaml:"rows"`      // the dotted path to the list of records, in JSON
	Whole     bool              `yaml:"whole"`     // text is one record, not one for each line
	Where     map[string]string `yaml:"where"`
	Missing   string            `yaml:"missing"`
}

var formatByExtension = map[string]string{".csv": "csv", ".tsv": "csv", ".json": "json", ".txt": "text", ".log": "text", ".md": "text"}

func (f *FileSource) check(at place, op *Operation) {
	if !path.IsAbs(f.Path) || path.Clean(f.Path) != f.Path {
		at.key("path").fail("path must be a file's whole path, with no .. or doubled slash, as in /exports/orders.csv")
	}
	op.checkTemplate(at.key("path"), f.Path)
	f.Format = cmp.Or(f.Format, formatByExtension[strings.ToLower(path.Ext(f.Path))])
	if !slices.Contains([]string{"csv", "json", "text"}, f.Format) {
		at.key("format").fail("format must be csv, json or text; it may be left out if the path's extension shows it")
	}
	for key, format := range map[string]string{"delimiter": "csv", "rows": "json", "whole": "text"} {
		if at.key(key).node != nil && f.Format != format {
			at.key(key).fail("%s is only for the format %s", key, format)
		}
	}
	if !slices.Contains([]string{"", "error", "empty"}, f.Missing) {
		at.key("missing").fail("missing must be error, or empty if no file means no records")
	}
	for name, value := range f.Where {
		condition := at.key("where").key(name)
		op.checkTemplate(condition, value)
		// The decoder would turn 007 into 7.
		if typed, ok := condition.value().(interface{ GetValue() any }); ok {
			f.Where[name], _ = condition.text(typed.GetValue())
		}
	}
}

func (f *FileSource) selection() string {
	return f.Path + " " + strings.Join(slices.Sorted(maps.Values(f.Where)), " ")
}

// Locate returns the deepest folder that no parameter chooses, and the file's path within it.
func (f *FileSource) Locate(params Params) (folder, name string, err error) {
	fixed := f.Path
	if first := placeholder.FindStringIndex(f.Path); first != nil {
		fixed = f.Path[:first[0]]
	}
	folder, _ = path.Split(fixed)
	name = params.fill(f.Path[len(folder):], func(value string) string {
		if strings.Trim(value, ".") == "" || strings.ContainsAny(value, "/\\\x00") {
			err = fault.New(fault.InvalidAction, "%q cannot be part of a file's name", fault.Clip(value, 80)).
				Next("Give the parameter a value with no slash, and more than dots.")
		}
		return value
	})
	return folder, name, err
}
