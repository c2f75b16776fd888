package surface

// An Action is one input. Which members count depends on its kind.
type Action struct {
	Kind      string   `json:"kind"`
	Ref       string   `json:"ref,omitempty" jsonschema:"A ref from a view, such as e5"`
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

	ExpectWrite bool `json:"expect_write,omitempty" jsonschema:"For wait: hold a write that the page makes meanwhile"`

	// Step is set for a step from the policy, which rests on no view. An agent cannot set it.
	Step *Locator `json:"-"`
}

// A Locator names an element by role and name. No match, or two, is drift.
type Locator struct {
	Role string `json:"role"`
	Name string `json:"name"`
}

// Typed returns the action's text.
func (a Action) Typed() string {
	if a.Text == nil {
		return ""
	}
	return *a.Text
}

// HasElement reports whether the action names an element.
func (a Action) HasElement() bool { return a.Ref != "" || a.Step != nil && a.Step.Role != "" }
