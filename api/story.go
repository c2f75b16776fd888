package api

// What a held request is likely to do.
const (
	LikelyRead  = "read"
	LikelyWrite = "write"
)

// A Subject is what was done on the screen to make a write.
type Subject struct {
	Control  string `json:"control,omitempty" doc:"What was pressed"`
	Record   string `json:"record,omitempty" doc:"The row or page that it was pressed on"`
	Question string `json:"question,omitempty" doc:"What a dialog then asked"`
}

// The types of a change, beside the empty one for a line of text.
const (
	BoxChange      = "box"
	ChoiceChange   = "choice"
	DocumentChange = "document"
)

// The values of a box.
const (
	Ticked   = "ticked"
	Unticked = "not ticked"
)

// A Change is one value that differs from the form as it was first shown, in the screen's words.
type Change struct {
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
	Type   string `json:"type,omitempty" enum:"box,choice,document"`
	Field  string `json:"field,omitempty" doc:"The id of the field that carries it, if one does"`
	// Hidden is set if the page showed no control for it. Label is then its name on the wire.
	Hidden  bool `json:"hidden,omitempty" doc:"The page did not show it"`
	Private bool `json:"private,omitempty" doc:"The policy keeps its values from the agent"`
	Cut     bool `json:"cut,omitempty" doc:"Its values are too long to give here"`
}

// The outcomes of a reread.
const (
	RereadFound        = "found"
	RereadNotFound     = "not_found"
	RereadContradicted = "contradicted"
)

// A Reread is what Interlock found when it read the app's pages again.
type Reread struct {
	Result  string   `json:"result" enum:"found,not_found,contradicted"`
	Found   []string `json:"found,omitempty" doc:"What now shows"`
	Missing []string `json:"missing,omitempty" doc:"What does not, or shows otherwise"`
	Pages   []string `json:"pages,omitempty" doc:"The addresses that were read"`
	// Record is set if the write was found in a row of a list.
	Record map[string]string `json:"record,omitempty" doc:"The row that it was found in, by column, and its own page as url"`
}
