package api

// An Action is one input. Which members count depends on its kind.
type Action struct {
	Kind      string   `json:"kind"`
	Ref       string   `json:"ref,omitempty" jsonschema:"A ref from a view, such as e5"`
	X         *float64 `json:"x,omitempty" jsonschema:"With y, in place of ref: a point in the latest observation's screenshot"`
	Y         *float64 `json:"y,omitempty"`
	Button    string   `json:"button,omitempty" jsonschema:"left, right or middle"`
	Count     int      `json:"count,omitempty" jsonschema:"2 for a double click"`
	Modifiers []string `json:"modifiers,omitempty"`
	To        string   `json:"to,omitempty" jsonschema:"The ref to drag to"`
	ToX       *float64 `json:"to_x,omitempty"`
	ToY       *float64 `json:"to_y,omitempty"`
	Next      string   `json:"next,omitempty" jsonschema:"For extract: the ref of the control that shows the next page"`
	Tab       int      `json:"tab,omitempty"`
	Close     bool     `json:"close,omitempty"`
	Paths     []string `json:"paths,omitempty" jsonschema:"Files in the target's uploads folder"`
	Text      *string  `json:"text,omitempty"`
	URL       string   `json:"url,omitempty"`
	Key       string   `json:"key,omitempty" jsonschema:"Such as Enter, Tab, ArrowDown or Control+a"`
	Values    []string `json:"values,omitempty" jsonschema:"Options by label or value"`
	Checked   *bool    `json:"checked,omitempty"`
	Direction string   `json:"direction,omitempty" jsonschema:"up, down, left or right: about one screen"`
	DX        float64  `json:"dx,omitempty"`
	DY        float64  `json:"dy,omitempty"`
	Seconds   float64  `json:"seconds,omitempty"`
	Accept    *bool    `json:"accept,omitempty"`
	Effect    string   `json:"effect,omitempty"`
	App       string   `json:"app,omitempty"`
	Path      string   `json:"path,omitempty" jsonschema:"A file, from the workspace's root"`
	Old       string   `json:"old,omitempty" jsonschema:"For edit: text that the file has exactly once; text replaces it"`
	Argv      []string `json:"argv,omitempty" jsonschema:"A program and its arguments; there is no shell"`

	ExpectWrite bool `json:"expect_write,omitempty" jsonschema:"For wait: hold a write that the page makes meanwhile"`
	Unseen      bool `json:"unseen,omitempty" jsonschema:"For play: do not show the page that answers the write, which is faster"`
}

// Typed returns the action's text.
func (a Action) Typed() string {
	if a.Text == nil {
		return ""
	}
	return *a.Text
}
