// Package fault is the one error type that agents and people see: a code to
// branch on, the cause, and the next step.
package fault

import (
	"errors"
	"fmt"
)

// A Code classes a fault. Programs rely on these strings.
type Code string

// The codes.
const (
	InvalidAction      Code = "invalid_action"
	UnsupportedAction  Code = "unsupported_action"
	StaleObservation   Code = "stale_observation"
	ForbiddenTarget    Code = "forbidden_target"
	NotActionable      Code = "not_actionable"
	LevelDenied        Code = "level_denied"
	Prohibited         Code = "prohibited"
	DestinationDenied  Code = "destination_denied"
	Drift              Code = "drift"
	EffectPending      Code = "effect_pending"
	Duplicate          Code = "duplicate"
	Conflict           Code = "conflict"
	NeedsPerson        Code = "needs_person"
	LimitReached       Code = "limit_reached"
	SessionEnded       Code = "session_ended"
	NotFound           Code = "not_found"
	InvalidInput       Code = "invalid_input"
	Unauthenticated    Code = "unauthenticated"
	Forbidden          Code = "forbidden"
	Unreachable        Code = "target_unreachable"
	LoginFailed        Code = "login_failed"
	Unavailable        Code = "unavailable"
	PreconditionFailed Code = "precondition_failed"
	ApprovalLapsed     Code = "approval_lapsed"
	SwitchedOff        Code = "switched_off"
	Internal           Code = "internal"
)

// An Error names a cause and what to do about it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Drift is the evidence for the code of that name.
	Drift []Difference `json:"drift,omitempty"`

	cause error
}

// New returns a fault with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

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

func (e *Error) Error() string { return e.Message }

// Unwrap takes nil too, which is what a result with no error holds.
func (e *Error) Unwrap() error {
	if e == nil {
		return nil
	}
	return e.cause
}

// From returns the fault in err's chain, or wraps err as Internal. It maps nil to nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Internal, Message: err.Error(), Hint: "Run `interlock doctor`, and see Interlock's standard error."}
}

// Is reports whether err is a fault with the given code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// A Notice tells the agent of something that happened beside its call.
type Notice struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Notice returns e as a notice.
func (e *Error) Notice() Notice {
	if e.Hint == "" {
		return Notice{Code: string(e.Code), Message: e.Message}
	}
	return Notice{Code: string(e.Code), Message: e.Message + ". " + e.Hint}
}

// Words returns an error's cause and, if it has one, its next step.
func Words(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Notice().Message
	}
	return err.Error()
}

// Clip shortens text from a page or a user so that it fits in a message.
func Clip(text string, limit int) string {
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}
