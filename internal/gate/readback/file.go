package readback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"interlock/internal/fault"
	"interlock/internal/lib/sheet"
	"interlock/internal/policy"
)

type fileQuery struct {
	source       *policy.FileSource
	folder, name string
	where        map[string]string
}

func newFileQuery(source *policy.FileSource, params policy.Params) (Query, error) {
	folder, name, err := source.Locate(params)
	if err != nil {
		return nil, err
	}
	q := fileQuery{source: source, folder: folder, name: name, where: map[string]string{}}
	for member, template := range source.Where {
		q.where[member] = params.Fill(template)
	}
	return q, nil
}

func (q fileQuery) String() string {
	text := strings.TrimSpace(fmt.Sprintf("file %q %s", q.folder+q.name, q.source.Rows))
	if len(q.where) > 0 {
		where, _ := json.Marshal(q.where) // text always encodes
		text += " where " + string(where)
	}
	return text
}

// policyKeys turns the flags that a sheet's hints name into the readback's keys.
var policyKeys = strings.NewReplacer("--encoding", "file.encoding", "--delimiter", "file.delimiter")

func (q fileQuery) Rows(context.Context) (Rows, error) {
	rows, err := q.read()
	if err == nil {
		return rows, nil
	}
	hint := "Check that the export is there and whole, and the readback's file in the policy."
	if f, ok := errors.AsType[*fault.Error](err); ok {
		hint = policyKeys.Replace(f.Hint)
	}
	return nil, fault.New(fault.Unreachable, "the readback's file %q cannot be read: %v", q.folder+q.name, err).Next("%s", hint)
}

func (q fileQuery) read() (Rows, error) {
	// A missing folder is never "no records": it is a wrong path, or a disk that is not mounted.
	root, err := os.OpenRoot(q.folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(q.name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a FIFO would block
	switch {
	case errors.Is(err, fs.ErrNotExist) && q.source.Missing == "empty":
		return Rows{}, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "it does not exist").Next("Check its path. If no file means no records, say so with `missing: empty`.")
	case err != nil:
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	data, err := io.ReadAll(io.LimitReader(file, sheet.MaxSize+1))
	if err != nil {
		return nil, err
	}
	rows, err := q.parse(data)
	if err != nil {
		return nil, err
	}
	return q.filter(rows)
}

func (q fileQuery) parse(data []byte) (Rows, error) {
	if q.source.Format == "csv" {
		return q.parseCSV(data)
	}
	text, err := sheet.Text(data, q.source.Encoding)
	if err != nil {
		return nil, err
	}
	if q.source.Format == "json" {
		return q.parseJSON(text)
	}
	if q.source.Whole && text != "" {
		return Rows{map[string]any{"text": text}}, nil
	}
	rows := Rows{}
	for line := range strings.Lines(text) {
		if rows = append(rows, map[string]any{"text": strings.TrimSuffix(line, "\n")}); len(rows) > sheet.MaxRows {
			return nil, fmt.Errorf("it has more than %d lines", sheet.MaxRows)
		}
	}
	return rows, nil
}

func (q fileQuery) parseJSON(text string) (Rows, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		return nil, errors.New("it is not one whole JSON value")
	}
	if rows, found := rowsAt(value, q.source.Rows); found {
		return rows, nil
	}
	return nil, errors.New("it has no list or object where rows points")
}

// parseCSV names each cell as the header does, and also as where does.
func (q fileQuery) parseCSV(data []byte) (Rows, error) {
	table, err := sheet.Read(data, sheet.Options{Encoding: q.source.Encoding, Delimiter: q.source.Delimiter})
	if err != nil {
		return nil, err
	}
	columns := map[string]string{}
	for _, column := range table.Columns {
		columns[column] = column
	}
	for name := range q.where {
		var found bool
		if columns[name], found = table.Column(name); !found {
			return nil, fmt.Errorf("it has no column %q, only %s", name, fault.Clip(fmt.Sprintf("%q", table.Columns), 300))
		}
	}
	rows := make(Rows, len(table.Rows))
	for i, row := range table.Rows {
		record := make(map[string]any, len(columns))
		for name, column := range columns {
			record[name] = row.Cells[column]
		}
		rows[i] = record
	}
	return rows, nil
}

func (q fileQuery) filter(all Rows) (Rows, error) {
	rows := slices.Clone(all)
	for name, want := range q.where {
		// A misspelt name would select nothing, which a precondition could take for "not there yet".
		if len(all) > 0 && !slices.ContainsFunc(all, func(row any) bool { _, has := member(row, name); return has }) {
			return nil, fmt.Errorf("no record has the member %q that where names", name)
		}
		rows = slices.DeleteFunc(rows, func(row any) bool {
			value, _ := member(row, name)
			return value == nil || strings.TrimSpace(fmt.Sprint(value)) != strings.TrimSpace(want)
		})
	}
	if len(rows) > maxRows {
		return nil, fmt.Errorf("it gives more than %d records; narrow them with where", maxRows)
	}
	return rows, nil
}

func member(row any, name string) (any, bool) {
	record, _ := row.(map[string]any)
	value, has := record[name]
	return value, has
}
