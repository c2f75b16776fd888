// Package fault is the one error type that agents and people see: a code to
// branch on, the cause, and the next step.
package fault

import (
	"errors"
	"fmt"

	"interlock/api"
)

// Error is a failure with a code, a cause and a next step.
type Error = api.Error

// Code says what sort of failure an Error is.
type Code = api.Code

// Notice tells the agent of something that did not fail its call.
type Notice = api.Notice

// Difference is what was expected, against what was seen.
type Difference = api.Difference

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
	AlreadySo          Code = "already_so"
	ApprovalLapsed     Code = "approval_lapsed"
	SwitchedOff        Code = "switched_off"
	Internal           Code = "internal"
)

// New returns a fault with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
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
