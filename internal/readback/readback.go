// Package readback reads the system of record, independently of the session
// that wrote to it: on its own connection, with its own credential.
package readback

import (
	"bytes"
	"context"
	"encoding/json"

	"interlock/internal/policy"
	"interlock/internal/upstream"
	"interlock/internal/wire"
)

// Rows are records as JSON values. Their numbers keep every digit, through storage too.
type Rows []any

// UnmarshalJSON keeps numbers as json.Number.
func (r *Rows) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*[]any)(r))
}

// A Query reads the same records each time. An error is never an empty result.
type Query interface {
	// String identifies the records that it reads, and holds no secret.
	String() string
	Rows(context.Context) (Rows, error)
}

// For returns the query that shows whether an operation with these parameters happened.
func For(network upstream.Network, target *policy.Target, r *policy.Readback, params policy.Params) (Query, error) {
	address, err := params.FillURL(r.HTTP.URL)
	if err != nil {
		return nil, err
	}
	if address, err = wire.Resolve(target.Base(), address); err != nil {
		return nil, err
	}
	u, err := wire.ParseURL(address)
	return httpQuery{network: network, url: u, source: r.HTTP}, err
}

// Added returns the rows of after that before does not account for. A changed
// row counts as added, and so does a second copy of one.
func Added(before, after Rows) Rows {
	key := func(row any) string {
		text, _ := json.Marshal(row) // rows come from JSON
		return string(text)
	}
	unmatched := map[string]int{}
	for _, row := range before {
		unmatched[key(row)]++
	}
	added := Rows{}
	for _, row := range after {
		k := key(row)
		if unmatched[k]--; unmatched[k] < 0 {
			added = append(added, row)
		}
	}
	return added
}
