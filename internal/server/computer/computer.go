// Package computer runs the computer-use calls of Anthropic's, OpenAI's and
// Gemini's models as session tools, and answers in each vendor's own shape. It
// translates, and decides nothing. It keeps nothing between turns: the loop carries Seen.
package computer

import (
	"context"
	"encoding/json"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
)

// maxCalls allows a full batch with a look after each action. Each call may cost a view or a picture.
const maxCalls = 100

// A ModelTurn is one turn of a model.
type ModelTurn struct {
	Session string            `json:"session" doc:"From open_session"`
	Seen    *Seen             `json:"seen,omitempty" doc:"From the last response, unchanged"`
	Calls   []json.RawMessage `json:"calls,omitempty" doc:"The model's output; text and reasoning are skipped. With none, the reply is the screen, for the first message"`
}

// A ModelReply is what came of a turn.
type ModelReply struct {
	Reply   []any       `json:"reply" nullable:"false" doc:"What to send to the model next. Empty if it made no call, or while waiting"`
	Waiting bool        `json:"waiting,omitempty" doc:"A write waits for a person or its readback. Post the same calls with this seen; they do not run again"`
	Seen    Seen        `json:"seen"`
	Result  *api.Result `json:"result" doc:"As the tools return it, without the picture"`
}

// Seen is what the model was last shown. It grants nothing: the session checks every action against its own record.
type Seen struct {
	Observation int       `json:"observation,omitempty"`
	Width       int       `json:"width,omitempty"`
	Height      int       `json:"height,omitempty"`
	Pointer     []float64 `json:"pointer,omitempty"`
	Tab         string    `json:"tab,omitempty" doc:"Only in a browser"`
	Lists       []string  `json:"lists,omitempty" doc:"The refs that take an option, not text"`
	Dialog      bool      `json:"dialog,omitempty"`
	Held        *HeldTurn `json:"held,omitempty"`
}

// A HeldTurn is a turn that has stopped at a write.
type HeldTurn struct {
	Effect  string         `json:"effect"`
	Ran     int            `json:"ran"`
	Error   *fault.Error   `json:"error,omitempty"`
	Notices []fault.Notice `json:"notices,omitempty"`
}

// A Vendor is one way of spelling calls and their answers.
type Vendor struct {
	Name, Description string
	// read returns nil for an item that is not a computer-use call.
	read func(json.RawMessage, *Seen) (*call, error)
	// write is given no calls for the first message.
	write func([]*call, *api.Result) []any
}

// Vendors lists them all.
var Vendors = []Vendor{
	{"anthropic", "Takes content blocks, for the computer tool and the computer and browser toolsets. The reply is the next user message's content.", readAnthropic, writeAnthropic},
	{"openai", "Takes a response's output items. The reply is the next response's input.", readOpenAI, writeOpenAI},
	{"gemini", "Takes the parts of a generateContent candidate. The reply is the next user content's parts.", readGemini, writeGemini},
	{"gemini_interactions", "Takes an interaction's steps. The reply is the next interaction's input.", readGemini, writeInteraction},
}

// Run plays one turn. Its error is for a turn that the model cannot be answered for.
func (v Vendor) Run(ctx context.Context, tools toolset.Caller, request ModelTurn) (*ModelReply, error) {
	t := &turn{tools: tools, in: api.InSession{Session: request.Session}, result: &api.Result{}}
	if request.Seen != nil {
		t.seen = *request.Seen
	}
	before := t.seen
	for i, item := range request.Calls {
		pointer := t.seen.Pointer
		c, err := v.read(item, &t.seen)
		if err != nil {
			return nil, fault.New(fault.InvalidAction, "item %d of calls is not as %s writes it: %s", i+1, v.Name, fault.Clip(strings.TrimPrefix(err.Error(), "json: "), 200)).
				Next("Nothing was done. Pass the model's output as it came.")
		}
		if c != nil {
			c.pointerBefore, t.calls = pointer, append(t.calls, c)
		}
		if len(t.calls) > maxCalls {
			return nil, fault.New(fault.InvalidAction, "the turn has more than %d calls", maxCalls).Next("Nothing was done. Post one output of the model at a time.")
		}
	}
	response := &ModelReply{Reply: []any{}, Result: t.result}
	if len(request.Calls) > 0 && len(t.calls) == 0 {
		response.Seen = t.seen
		return response, nil
	}
	if err := t.play(ctx); err != nil {
		return nil, err
	}
	if response.Waiting = t.seen.Held != nil; response.Waiting {
		before.Held = t.seen.Held
		t.seen = before // so that the same calls are read as the same actions
	} else {
		response.Reply = v.write(t.calls, t.result)
	}
	response.Seen, t.result.Screenshot = t.seen, nil
	return response, nil
}
