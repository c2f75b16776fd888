package rest

import (
	"time"

	"interlock/internal/core/search"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// ListQuery is what the lists of effects and of sessions both take.
type ListQuery struct {
	Text     string    `query:"q" maxLength:"500" doc:"Text in the task, the agent's name, an address or a value, in any case"`
	Agent    string    `query:"agent" maxLength:"500" doc:"Text in the agent's name"`
	Approver string    `query:"approver" maxLength:"500" doc:"Text in the name of someone who decided on a write"`
	Target   string    `query:"target" maxLength:"500"`
	Since    time.Time `query:"since" doc:"Begun at or after"`
	Until    time.Time `query:"until" doc:"Begun before"`
	Limit    int       `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Offset   int       `query:"offset" minimum:"0" maximum:"1000000000"`
}

func (q ListQuery) query() search.Query {
	return search.Query{Text: q.Text, Agent: q.Agent, Approver: q.Approver}
}

func (q ListQuery) period() (p store.Period) {
	if !q.Since.IsZero() {
		p.Since = max(q.Since.UnixMilli(), 0)
	}
	if !q.Until.IsZero() {
		p.Until = max(q.Until.UnixMilli(), 1)
	}
	return p
}

// Extent says how much there is of a list.
type Extent struct {
	Total      int    `json:"total,omitempty" doc:"How many there are on all pages, if any"`
	SearchedTo string `json:"searched_to,omitempty" format:"date-time" doc:"Set if a search looked at only part: nothing older. Give it as until to go on"`
}

func extentOf[T any](page search.Page[T]) Extent {
	e := Extent{Total: page.Total}
	if page.SearchedTo != 0 {
		e.SearchedTo = audit.Timestamp(page.SearchedTo)
	}
	return e
}
