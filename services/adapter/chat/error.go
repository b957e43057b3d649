package chat

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// Error is a failure as OpenAI's clients expect it.
type Error struct {
	Status               int
	Code, Param, Message string
	Final                bool // trying again is of no use, whatever the status suggests
	RetryAfter           time.Duration
}

// Invalid is a fault in the request. The param may be empty.
func Invalid(param, format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Code: "invalid_request", Param: param, Message: fmt.Sprintf(format, args...)}
}

// Failed is an attempt that gave no reply.
func Failed(r provider.Result, message string, final bool) *Error {
	// That includes a key that the provider refuses: a 401 would blame the client's token.
	e := &Error{Status: http.StatusBadGateway, Code: string(r.Outcome), Message: message, Final: final, RetryAfter: r.RetryAfter}
	switch r.Outcome {
	case provider.TooLong:
		e.Status, e.Code = http.StatusBadRequest, "context_length_exceeded"
	case provider.Refused:
		e.Status = http.StatusBadRequest
	case provider.NoBalance:
		e.Status, e.Code = http.StatusPaymentRequired, "insufficient_quota"
	case provider.Blocked:
		e.Status = http.StatusForbidden
	case provider.NotAnAPI:
		e.Status, e.Code = http.StatusNotFound, "model_not_found"
	case provider.RateLimited:
		e.Status, e.Code = http.StatusTooManyRequests, "rate_limit_exceeded"
	case provider.NotSetUp:
		e.Status = http.StatusServiceUnavailable
	case provider.Silent:
		e.Status = http.StatusGatewayTimeout
	}
	return e
}

// Body is what to send.
func (e *Error) Body() any {
	fields := object{"message": e.Message, "type": "invalid_request_error", "param": nil, "code": e.Code}
	switch {
	case e.Status == http.StatusUnauthorized:
		fields["type"] = "authentication_error"
	case e.Status == http.StatusTooManyRequests:
		fields["type"] = "rate_limit_error"
	case e.Status >= http.StatusInternalServerError:
		fields["type"] = "server_error"
	}
	if e.Param != "" {
		fields["param"] = e.Param
	}
	return object{"error": fields}
}

// Send makes e the whole response.
func (e *Error) Send(w http.ResponseWriter) error {
	if e.Final {
		w.Header().Set("X-Should-Retry", "false")
	}
	if e.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
	}
	return sendJSON(w, e.Status, e.Body())
}
