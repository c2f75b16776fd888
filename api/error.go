package api

import "fmt"

// A Code says what kind of error it is. docs/tools.md lists the codes.
type Code string

// An Error names a cause and what to do about it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Drift is the evidence for the code of that name.
	Drift []Difference `json:"drift,omitempty"`

	cause error
}

func (e *Error) Error() string { return e.Message }

// Next returns a copy of e whose hint is the formatted next step.
func (e *Error) Next(format string, args ...any) *Error {
	next := *e
	next.Hint = fmt.Sprintf(format, args...)
	return &next
}

// Because returns a copy of e in which errors.Is finds cause.
func (e *Error) Because(cause error) *Error {
	caused := *e
	caused.cause = cause
	return &caused
}

// Unwrap takes nil too, which is what a result with no error holds.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.cause
}

// Scrubbed returns a copy of e with all its text passed through scrub.
func (e *Error) Scrubbed(scrub func(string) string) *Error {
	clean := &Error{Code: e.Code, Message: scrub(e.Message), Hint: e.Hint}
	for _, d := range e.Drift {
		clean.Drift = append(clean.Drift, Difference{d.Kind, scrub(d.Name), d.Expected, scrub(d.Seen)})
	}
	return clean
}

// Notice returns e as a notice.
func (e *Error) Notice() Notice {
	if e.Hint == "" {
		return Notice{Code: string(e.Code), Message: e.Message}
	}
	return Notice{Code: string(e.Code), Message: e.Message + ". " + e.Hint}
}

// A Difference is one way in which the interface is not as declared.
type Difference struct {
	Kind     string `json:"kind" enum:"page,account,record,revision,form,element,request,field,preview,confirmation,sign_in,navigation"`
	Name     string `json:"name,omitempty" doc:"The field or control"`
	Expected string `json:"expected,omitempty" doc:"Absent if nothing was expected"`
	Seen     string `json:"seen,omitempty" doc:"Absent if nothing was seen"`
}
