// Package readback reads the system of record, independently of the session
// that wrote to it: on its own connection, with its own credential.
package readback

import (
	"context"
	"encoding/json"

	"interlock/internal/policy"
	"interlock/internal/wire"
)

// A Query reads the same records each time. An error is never an empty result.
type Query interface {
	// String identifies the records that it reads, and holds no secret.
	String() string
	Rows(context.Context) ([]any, error)
}

// For returns the query that shows whether an operation with these parameters happened.
func For(target *policy.Target, r *policy.Readback, params policy.Params) (Query, error) {
	address, err := params.FillURL(r.HTTP.URL)
	if err != nil {
		return nil, err
	}
	if address, err = wire.Resolve(target.Base(), address); err != nil {
		return nil, err
	}
	u, err := wire.ParseURL(address)
	return httpQuery{url: u, source: r.HTTP}, err
}

// Added returns the rows of after that before does not account for. A changed
// row counts as added, and so does a second copy of one.
func Added(before, after []any) []any {
	key := func(row any) string {
		text, _ := json.Marshal(row) // rows come from JSON
		return string(text)
	}
	unmatched := map[string]int{}
	for _, row := range before {
		unmatched[key(row)]++
	}
	added := []any{}
	for _, row := range after {
		k := key(row)
		if unmatched[k]--; unmatched[k] < 0 {
			added = append(added, row)
		}
	}
	return added
}
