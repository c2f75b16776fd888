// Package readback reads the system of record, independently of the session
// that wrote to it: on its own connection, with its own credential.
package readback

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

// These bound one read. Its records are stored with the effect.
const (
	maxReply    = 8 << 20
	maxRows     = 10_000
	readTimeout = 10 * time.Second
)

// Rows are records as JSON values. Their numbers keep every digit, through storage too.
type Rows []any

// UnmarshalJSON keeps numbers as json.Number.
func (r *Rows) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*[]any)(r))
}

func isDot(r rune) bool { return r == '.' }

// valueAt follows a dotted path.
func valueAt(value any, path string) any {
	for key := range strings.FieldsFuncSeq(path, isDot) {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// rowsAt follows a dotted path to a list of records. One object counts as one record.
func rowsAt(value any, path string) (Rows, bool) {
	switch rows := valueAt(value, path).(type) {
	case []any:
		return rows, true
	case map[string]any:
		return Rows{rows}, true
	}
	return nil, false
}

// A Query reads the same records each time. An error is never an empty result.
type Query interface {
	// String identifies the records that it reads, and holds no secret.
	String() string
	Rows(context.Context) (Rows, error)
}

// Sources are the means by which this node reads records.
type Sources struct {
	Network upstream.Network
	// Pages reads a page in a fresh session that cannot write.
	Pages PageReader
	// Checks verify the writes that carry their own check. Only a finding of nil is a match.
	Checks map[change.Kind]func(context.Context, change.Check) (found []any, finding error)
}

// For returns the query that shows whether an operation with these parameters happened.
func (s Sources) For(target *policy.Target, r *policy.Readback, params policy.Params) (Query, error) {
	if r.Page != nil {
		u, err := locate(target, r.Page.URL, params)
		source := *r.Page
		source.URL, source.Shows = u.String(), params.Fill(source.Shows)
		return pageQuery{read: s.Pages, target: target, source: source}, err
	}
	if r.SQL != nil {
		return sqlQuery{source: r.SQL, params: params}, nil
	}
	if r.File != nil {
		return newFileQuery(r.File, params)
	}
	u, err := locate(target, r.HTTP.URL, params)
	return httpQuery{network: s.Network.Admitting(target.PrivateRanges()), first: request{u, r.HTTP.BodyFor(params)}, tls: target.TLS, source: r.HTTP, key: r.Key}, err
}

func locate(target *policy.Target, template string, params policy.Params) (wire.URL, error) {
	address, err := params.FillURL(template)
	if err != nil {
		return wire.URL{}, err
	}
	return wire.Locate(target.Base(), address)
}

// Compare returns the rows of after that are new, and those that before had
// with other values. A row is known by its key member or, lacking that, by its
// whole value, so that a second copy of one is new.
func Compare(before, after Rows, key string) (added, changed Rows) {
	earlier := map[string][]string{}
	for _, row := range before {
		earlier[identityOf(row, key)] = append(earlier[identityOf(row, key)], jsonText(row))
	}
	for _, row := range after {
		id := identityOf(row, key)
		if len(earlier[id]) == 0 {
			added = append(added, row)
			continue
		}
		if earlier[id][0] != jsonText(row) {
			changed = append(changed, row)
		}
		earlier[id] = earlier[id][1:]
	}
	return added, changed
}

func jsonText(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}

func identityOf(row any, key string) string {
	if object, _ := row.(map[string]any); object[key] != nil {
		return jsonText(object[key])
	}
	return jsonText(row)
}
