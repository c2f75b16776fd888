package readback

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
)

type sqlQuery struct {
	source *policy.SQLSource
	params policy.Params
}

func (q sqlQuery) String() string {
	statement, values := q.source.Bind(q.params, questionMark)
	bound, _ := json.Marshal(append([]any{}, values...)) // parameters come from JSON
	return fmt.Sprintf("sql %s: %s %s", broker.Describe(q.source.Database), strings.Join(strings.Fields(statement), " "), bound)
}

// Rows connects anew each time, so that it never reads an old snapshot.
func (q sqlQuery) Rows(ctx context.Context) (rows Rows, err error) {
	address, secret := q.source.Database, ""
	if _, plain := policy.SQLitePath(address); !plain {
		if secret, err = broker.Resolve(ctx, address); err != nil {
			return nil, err
		}
		address = secret
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	db, err := openDatabase(address)
	if err == nil {
		defer func() { _ = db.Close() }()
		rows, err = q.read(ctx, db)
	}
	if err != nil {
		cause := broker.ScrubberOf(secret, db.password).String(err.Error())
		return nil, fault.New(fault.Unreachable, "the readback's database %s cannot be read: %s", broker.Describe(q.source.Database), fault.Clip(cause, 400)).
			Next("Check that the database is up and not locked, and the readback's database and query in the policy.")
	}
	return rows, nil
}

func (q sqlQuery) read(ctx context.Context, db database) (Rows, error) {
	statement, values := q.source.Bind(q.params, db.mark)
	for i, value := range values {
		if text, isNumber := numberText(value); isNumber && db.numbersAsText {
			values[i] = text
		}
	}
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	result, err := tx.QueryContext(ctx, db.before+statement+db.after, values...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = result.Close() }()
	return scan(result)
}

func scan(result *sql.Rows) (Rows, error) {
	columns, err := result.ColumnTypes()
	if err != nil {
		return nil, err
	}
	cells := make([]any, len(columns))
	for i, column := range columns {
		name := strings.TrimSuffix(column.Name(), ":1") // as SQLite renames the second
		if slices.ContainsFunc(columns[:i], func(other *sql.ColumnType) bool { return other.Name() == name }) {
			return nil, fmt.Errorf("two columns are named %q; rename one with AS", name)
		}
		cells[i] = new(any)
	}
	rows, size := Rows{}, 0
	for result.Next() {
		if err := result.Scan(cells...); err != nil {
			return nil, err
		}
		record := make(map[string]any, len(columns))
		for i, column := range columns {
			value := jsonValue(*cells[i].(*any), column.DatabaseTypeName())
			text, _ := value.(string)
			record[column.Name()], size = value, size+len(column.Name())+len(text)
		}
		if rows = append(rows, record); len(rows) > maxRows || size > maxReply {
			return nil, fmt.Errorf("the query gives more than %d rows or %d MiB; narrow it with WHERE", maxRows, maxReply>>20)
		}
	}
	return rows, result.Err()
}

// jsonValue returns what the cell would be after a trip through JSON, as a stored baseline has had.
func jsonValue(cell any, columnType string) any {
	text, isNumber := numberText(cell)
	switch v := cell.(type) {
	case nil, bool:
		return v
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case string, []byte:
		text = strings.ToValidUTF8(fmt.Sprintf("%s", v), "\ufffd")
		isNumber = slices.Contains([]string{"NUMERIC", "DECIMAL", "UNSIGNED BIGINT"}, columnType) // drivers give these as text, to keep their digits
	}
	if _, err := json.Marshal(json.Number(text)); isNumber && text != "" && err == nil { // NaN stays text
		return json.Number(text)
	}
	return text
}

func numberText(value any) (text string, isNumber bool) {
	switch v := value.(type) {
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case int64, uint64, float32:
		return fmt.Sprint(v), true
	}
	return fmt.Sprint(value), false
}
