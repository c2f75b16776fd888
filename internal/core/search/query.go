// Package search finds text in what is stored encrypted. There is no index, which would hold values in the clear
// and outlive erasure. A search decrypts rows in memory, newest first, and says where it stopped if it did not reach the end.
package search

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/lib/fold"
)

// A Query selects by what the store cannot read. Each member is text to find, in any case. An empty one selects all.
type Query struct{ Text, Agent, Approver string }

// A Matcher tests things against a query. It is for one goroutine.
type Matcher struct {
	// Each member of the query, without case, in each way that it may be written.
	text, agent, approver []string
	// inJSON is the same, as JSON would spell it.
	inJSON [][][]byte
	folded []byte
}

// Matcher returns a matcher for the query.
func (q Query) Matcher() *Matcher {
	m := &Matcher{}
	spellings := func(text string, inAddress bool) (all []string) {
		if text = strings.TrimSpace(text); text == "" {
			return nil
		}
		all = []string{fold.String(text)}
		if escaped := fold.String((&url.URL{Path: text}).EscapedPath()); inAddress && escaped != all[0] {
			all = append(all, escaped)
		}
		var encoded [][]byte
		for _, spelling := range all {
			quoted, _ := json.Marshal(spelling) // a string
			encoded = append(encoded, quoted[1:len(quoted)-1])
		}
		m.inJSON = append(m.inJSON, encoded)
		return all
	}
	m.text, m.agent, m.approver = spellings(q.Text, true), spellings(q.Agent, false), spellings(q.Approver, false)
	return m
}

// IsEmpty reports whether the query selects everything.
func (q Query) IsEmpty() bool { return strings.TrimSpace(q.Text+q.Agent+q.Approver) == "" }

// MayMatch reports whether a JSON document could match. It is many times faster than decoding it.
func (m *Matcher) MayMatch(document []byte) bool {
	m.folded = fold.Append(m.folded[:0], document)
	for _, spellings := range m.inJSON {
		if !slices.ContainsFunc(spellings, func(s []byte) bool { return bytes.Contains(m.folded, s) }) {
			return false
		}
	}
	return true
}

func (m *Matcher) holds(spellings []string, texts ...string) bool {
	return spellings == nil || slices.ContainsFunc(texts, func(text string) bool {
		m.folded = fold.Append(m.folded[:0], []byte(text))
		return slices.ContainsFunc(spellings, func(s string) bool { return bytes.Contains(m.folded, []byte(s)) })
	})
}

// Text reports whether one of the texts holds the query's.
func (m *Matcher) Text(texts ...string) bool { return m.holds(m.text, texts...) }

// Value is Text for the strings, numbers and booleans in a value from JSON.
func (m *Matcher) Value(value any) bool {
	switch v := value.(type) {
	case nil:
		return false
	case string:
		return m.Text(v)
	case []any:
		return slices.ContainsFunc(v, m.Value)
	case map[string]any:
		for _, member := range v {
			if m.Value(member) {
				return true
			}
		}
		return false
	}
	text, _ := json.Marshal(value) // it came from JSON
	return m.Text(string(text))
}

// Scope is Text for a session's id, task and target, and for who acts in it.
func (m *Matcher) Scope(s authority.Scope) bool {
	return m.Text(s.Session, s.Task, s.Target, s.Account, s.Actor.Name) || s.User != nil && m.Text(s.User.Name)
}

// Agent reports whether a session is that of the query's agent.
func (m *Matcher) Agent(s authority.Scope) bool { return m.holds(m.agent, s.Actor.Name) }

// Approver reports whether the query's approver made one of the decisions. Any of them may be nil.
func (m *Matcher) Approver(decisions ...*approval.Decision) bool {
	return m.approver == nil || slices.ContainsFunc(decisions, func(d *approval.Decision) bool { return d != nil && m.holds(m.approver, d.By.Name) })
}
