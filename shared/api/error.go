package api

import (
	"errors"
	"fmt"
)

// Code is the kind of an operation's failure.
type Code string

// The codes.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not_found"
	Conflict     Code = "conflict"
	TooLarge     Code = "too_large"
	Stale        Code = "stale"       // a newer agent has taken over
	Absent       Code = "absent"      // nobody serves the operation: it was not delivered
	Unavailable  Code = "unavailable" // no answer, or a passing fault: it may have been carried out
	Damaged      Code = "damaged"     // the log is, and takes no more events
	Internal     Code = "internal"
)

// Error is a failure as callers see it, on NATS and on HTTP, under the key "error".
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Failure is the whole reply to a request that failed.
type Failure struct {
	Error *Error `json:"error"`
}

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError gives err the form that callers see. An error without a code is Internal.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: e.Code, Message: err.Error()}
	}
	return &Error{Code: Internal, Message: err.Error()}
}

// Is reports whether err has the given code.
func Is(err error, code Code) bool { return err != nil && AsError(err).Code == code }
