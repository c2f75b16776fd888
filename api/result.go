package api

// A Result is what every tool returns.
type Result struct {
	Session     string      `json:"session,omitempty"`
	Surface     string      `json:"surface,omitempty" doc:"Only from open_session" enum:"browser,workspace,terminal,desktop"`
	Observation int         `json:"observation,omitempty"`
	Ran         int         `json:"ran,omitempty" doc:"How many of a batch's actions were done"`
	URL         string      `json:"url,omitempty"`
	View        string      `json:"view,omitempty"`
	Cursor      string      `json:"cursor,omitempty"`
	Screenshot  *Screenshot `json:"screenshot,omitempty"`
	Downloads   []Evidence  `json:"downloads,omitempty"`
	Operations  []Offer     `json:"operations,omitempty" doc:"Only from open_session and list_operations"`
	Limits      *Limits     `json:"limits,omitempty" doc:"Only from open_session"`
	Effect      *Effect     `json:"effect,omitempty"`
	Effects     []Effect    `json:"effects,omitempty" doc:"All held writes, when there are several"`
	Queue       []Outcome   `json:"queue,omitempty" doc:"The agent's writes that are queued or lately were, newest first; only from readback_target_state with no effect"`
	Paused      *Pause      `json:"paused,omitempty" doc:"Set while the session waits for a person to resume it"`
	Ended       *Ending     `json:"ended,omitempty" doc:"Set once the session has ended"`
	Notices     []Notice    `json:"notices,omitempty"`
	Error       *Error      `json:"error,omitempty"`
}

// A Notice tells the agent of something that happened beside its call.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The notices whose text is all Interlock's own.
const (
	// NoticeNeedsOwner says that no one can decide yet.
	NoticeNeedsOwner = "needs_owner"
	// NoticeShortened says how to read what a result left out.
	NoticeShortened = "shortened"
	// NoticeQueue says what waits in the queue.
	NoticeQueue = "queue"
	// NoticeNoQueue says that a write cannot wait there.
	NoticeNoQueue = "no_queue"
)

// IsOwn reports whether the notice's text is all Interlock's own, with nothing from a page.
func (n Notice) IsOwn() bool {
	return n.Code == NoticeNeedsOwner || n.Code == NoticeShortened || n.Code == NoticeQueue || n.Code == NoticeNoQueue
}

// A Screenshot is an image of the viewport.
type Screenshot struct {
	Type string `json:"type"`
	Data []byte `json:"data"`
}

// Evidence describes a stored screenshot or download.
type Evidence struct {
	Handle string `json:"handle"`
	Name   string `json:"name,omitempty"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// An Offer tells the agent of an operation.
type Offer struct {
	Name        string                    `json:"name"`
	Description string                    `json:"description,omitempty"`
	Params      map[string]map[string]any `json:"params"`
	Playable    bool                      `json:"playable" doc:"It has steps, so the play action can fill in its form"`
	Then        string                    `json:"then,omitempty" doc:"The operation that follows it"`
	Tool        string                    `json:"tool,omitempty" doc:"The tool that queues it in one call, if it has steps"`
}

// Limits are how much a session may do before it ends.
type Limits struct {
	Level   int `json:"level"`
	Actions int `json:"actions"`
	Seconds int `json:"seconds"`
}
