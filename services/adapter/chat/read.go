package chat

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/segmentio/asm/utf8"
)

const (
	maxRequest = 64 << 20
	maxNesting = 100_000
	maxValues  = 1_000_000 // a step of an agent has about 15
)

// Read reads and checks a request.
func Read(w http.ResponseWriter, r *http.Request) (*Request, *Error) {
	tooLarge := &Error{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large", Message: fmt.Sprintf("the request is over %d MiB", maxRequest>>20)}
	if r.ContentLength > maxRequest {
		return nil, tooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequest))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, Invalid("", "the request was cut off: %v", err)
	}
	return Parse(body.Bytes())
}

// admit guards the decoder, which has no limits of its own: nesting would
// overflow its stack, and each tiny message takes a hundred bytes.
func admit(body []byte) *Error {
	if !utf8.Valid(body) {
		return Invalid("", "the request is not UTF-8; send it as UTF-8")
	}
	count := func(mark byte) int { return bytes.Count(body, []byte{mark}) }
	if count('[')+count('{') <= maxNesting && count(',') < maxValues {
		return nil // even with those inside strings
	}
	depth, values := 0, 1
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '[', '{':
			if depth++; depth > maxNesting {
				return Invalid("", "the request is nested more than %d levels deep", maxNesting)
			}
		case ']', '}':
			depth--
		case ',':
			if values++; values > maxValues {
				return Invalid("", "the request has more than %d JSON values; send fewer messages", maxValues)
			}
		case '"':
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
		}
	}
	return nil
}
