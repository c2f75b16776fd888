package api

import "encoding/json"

// A Field is one value of a change.
type Field struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Label    string   `json:"label,omitempty" doc:"What the page called it"`
	Value    string   `json:"value"`
	Option   string   `json:"option,omitempty" doc:"What the page showed for this value"`
	Options  []Option `json:"options,omitempty" doc:"What the page offered"`
	In       string   `json:"in" enum:"query,body,header,file,context"`
	Type     string   `json:"type,omitempty" doc:"Empty for text; else number, boolean, literal, binary, diff or screen"`
	Hidden   bool     `json:"hidden,omitempty" doc:"The page did not show it"`
	Masked   bool     `json:"masked,omitempty"`
	Private  bool     `json:"private,omitempty" doc:"The policy keeps its value from the agent"`
	Button   bool     `json:"button,omitempty" doc:"It names the button that was pressed"`
	Box      bool     `json:"box,omitempty" doc:"It is a ticked box"`
	Typed    bool     `json:"typed,omitempty" doc:"It is what a control on the page held"`
	Changed  bool     `json:"changed,omitempty" doc:"It is among the changes"`
	Command  bool     `json:"command,omitempty" doc:"It says what is to be done"`
	Salient  bool     `json:"salient,omitempty" doc:"It says what is to be done, or to what"`
	OnScreen *string  `json:"on_screen,omitempty" doc:"What the page showed instead, if the value differs from that"`
	Initial  string   `json:"initial,omitempty" doc:"What a long text was when the page loaded"`
	ReadOnly bool     `json:"read_only,omitempty"`
	Token    bool     `json:"token,omitempty" doc:"It is or holds a token of the page's, which is masked"`
	// InJSON is set for a member of a JSON body.
	InJSON bool `json:"-"`
	// Control is the key of the control that it was labelled from.
	Control string `json:"-"`
	// Redacted and RedactedName have any tokens and card numbers masked. They replace Value and Name before a field leaves Interlock.
	Redacted     string `json:"-"`
	RedactedName string `json:"-"`
}

// An Option is one choice of a select or a group of radio buttons.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// An Edit is an approver's correction: set or remove Field, or Add one.
type Edit struct {
	Field  string `json:"field,omitempty" doc:"The id of the field to set or remove"`
	Add    string `json:"add,omitempty" doc:"The name of a field to add"`
	Set    any    `json:"set,omitempty" doc:"A string, number or boolean"`
	Remove bool   `json:"remove,omitempty"`
}

// Text returns the new value as text, and false if it is not a scalar.
func (e Edit) Text() (string, bool) {
	switch v := e.Set.(type) {
	case string:
		return v, true
	case bool, float64, json.Number:
		text, err := json.Marshal(v)
		return string(text), err == nil
	}
	return "", false
}

// A Response is what the target answered. It proves nothing.
type Response struct {
	Status   int    `json:"status"`
	Location string `json:"location,omitempty"`
	Refused  bool   `json:"refused,omitempty" doc:"The app turned the write down"`
	Message  string `json:"message,omitempty" doc:"The app's own words for a refusal or a failure"`
}
