package api

// OpenArgs are the arguments of open_session.
type OpenArgs struct {
	Target   string `json:"target,omitempty" jsonschema:"A target's name; may be left out if there is one"`
	Task     string `json:"task,omitempty" jsonschema:"What you are asked to do; the approver reads it"`
	Resource string `json:"resource,omitempty" jsonschema:"A path to start at and stay under"`
	User     string `json:"user,omitempty" jsonschema:"The person that you act for, if your key acts for several"`
	Account  string `json:"account,omitempty" jsonschema:"The account that you expect to work as; any other is refused"`
	Blank    bool   `json:"blank,omitempty" jsonschema:"Do not load the start page"`
}

// InSession is the argument that all other tools take.
type InSession struct {
	Session string `json:"session,omitempty" jsonschema:"From open_session; may be left out on stdio"`
}

// ObserveArgs are the arguments of observe_interface.
type ObserveArgs struct {
	InSession
	Find       string `json:"find,omitempty" jsonschema:"Show only the lines with this text, from anywhere on the page"`
	Regex      bool   `json:"regex,omitempty" jsonschema:"In a workspace: find is a regular expression"`
	Ref        string `json:"ref,omitempty" jsonschema:"Show only this element, in full"`
	Cursor     string `json:"cursor,omitempty" jsonschema:"Carry on from an earlier view"`
	Path       string `json:"path,omitempty" jsonschema:"In a workspace: a file to read, or a folder to list or find in"`
	Download   string `json:"download,omitempty" jsonschema:"A download's handle: read that file (text, CSV, xlsx, PDF), not the page"`
	Problems   bool   `json:"problems,omitempty" jsonschema:"Why is the page stuck? Show its failed requests and script errors"`
	Screenshot bool   `json:"screenshot,omitempty"`
	Numbered   bool   `json:"numbered,omitempty" jsonschema:"Take a screenshot with the refs drawn on it"`
}

// PrepareArgs are the arguments of prepare_interface_action.
type PrepareArgs struct {
	InSession
	Operation   string         `json:"operation"`
	OperationID string         `json:"operation_id" jsonschema:"Your stable name for this one change; it is sent at most once"`
	Params      map[string]any `json:"params"`
	Ahead       bool           `json:"ahead,omitempty" jsonschema:"Ask a person to approve the params now, for any later session; prepare again once they have"`
}

// StageArgs are the arguments of stage_interface_action.
type StageArgs struct {
	InSession
	Observation *int     `json:"observation,omitempty" jsonschema:"The number of the latest view; not needed for a lone navigate or launch"`
	Actions     []Action `json:"actions"`
}

// CommitArgs are the arguments of commit_interface_action.
type CommitArgs struct {
	InSession
	Effect  string `json:"effect"`
	Purpose string `json:"purpose,omitempty" jsonschema:"Why you make this write, in a sentence; the approver reads it"`
	Later   bool   `json:"later,omitempty" jsonschema:"Queue it and go on; the app will not show it until a person has approved it"`
}

// ReadbackArgs are the arguments of readback_target_state.
type ReadbackArgs struct {
	InSession
	Effect string   `json:"effect,omitempty" jsonschema:"Leave it out to list your queued writes and their outcomes, from any session"`
	Wait   *float64 `json:"wait,omitempty" jsonschema:"Seconds to wait, 45 at most; 20 by default"`
	Cursor string   `json:"cursor,omitempty" jsonschema:"Do not wait, but page through the fields of a write that was cut short; 0 is the first page"`
}

// CloseArgs are the arguments of close_session.
type CloseArgs struct {
	InSession
	Tokens uint32 `json:"tokens,omitempty" jsonschema:"The model tokens that this session cost, if you know"`
}
