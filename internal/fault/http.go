package fault

import "net/http"

// Status returns the HTTP status that goes with an error's code.
func Status(e *Error) int {
	switch e.Code {
	case InvalidAction, UnsupportedAction:
		return http.StatusBadRequest
	case InvalidInput:
		return http.StatusUnprocessableEntity
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden, ForbiddenTarget, LevelDenied, Prohibited, DestinationDenied:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case LimitReached:
		return http.StatusTooManyRequests
	case Unreachable, LoginFailed:
		return http.StatusBadGateway
	case Unavailable:
		return http.StatusServiceUnavailable
	case Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusConflict
	}
}
