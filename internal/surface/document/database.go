package document

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"interlock/internal/surface"
)

func isDatabase(data []byte) bool { return bytes.HasPrefix(data, []byte("SQLite format 3\x00")) }

// outlineDatabase gives the schema and the rows of each table. It opens a copy with its logs, which SQLite then plays.
func outlineDatabase(out *lines, file surface.Document) error {
	name := filepath.Join(os.TempDir(), "database")
	err := os.WriteFile(name, file.Data, 0o600)
	for suffix, log := range file.Logs {
		err = errors.Join(err, os.WriteFile(name+suffix, log, 0o600))
	}
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	var tables []string
	err = eachRow(db, "SELECT name, sql, type = 'table' AND rootpage > 0 FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name", func(row []any) error {
		if row[2] == int64(1) { // a virtual table keeps its rows in ordinary ones
			tables = append(tables, fmt.Sprint(row[0]))
		}
		return out.add("%s", row[1])
	})
	for i := 0; i < len(tables) && err == nil; i++ {
		err = outlineTable(out, db, tables[i])
	}
	return err
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func outlineTable(out *lines, db *sql.DB, table string) error {
	var names, selected []string
	if err := eachRow(db, "SELECT name FROM pragma_table_info(?)", func(row []any) error {
		// With the plus, the driver gives what is stored, and makes no dates of it.
		names, selected = append(names, fmt.Sprint(row[0])), append(selected, "+"+quoted(fmt.Sprint(row[0])))
		return nil
	}, table); err != nil {
		return err
	}
	return eachRow(db, "SELECT "+strings.Join(selected, ", ")+" FROM "+quoted(table)+" NOT INDEXED", func(row []any) error {
		values := make([]string, len(row))
		for i, value := range row {
			switch value := value.(type) {
			case nil:
				values[i] = names[i] + "=NULL"
			case string:
				values[i] = fmt.Sprintf("%s=%q", names[i], value)
			case []byte:
				values[i] = fmt.Sprintf("%s=(%d bytes, SHA-256 %.8x…)", names[i], len(value), sha256.Sum256(value))
			default:
				values[i] = fmt.Sprintf("%s=%v", names[i], value)
			}
		}
		return out.add("%s: %s", table, strings.Join(values, ", "))
	})
}

func eachRow(db *sql.DB, query string, visit func([]any) error, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	row, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		into[i] = &row[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil {
			err = visit(row)
		}
	}
	return errors.Join(err, rows.Err())
}
