package openai

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

const (
	// maxReply bounds what one reply may say. The longest that a model allows is under 2 MiB.
	maxReply = 16 << 20
	// maxStream ends a stream that says nothing, however fast. That longest reply, a token to an event, takes about 120 MiB.
	maxStream = 256 << 20
)

// Read is the one tolerant reader of a response, streamed or not.
func Read(status int, header http.Header, body io.Reader, out provider.Sink) provider.Result {
	if status != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(body, 64<<10))
		result := refusal(status, text)
		result.RetryAfter = retryAfter(header)
		return result
	}
	a := newAssembly(out)
	r := bufio.NewReader(http.MaxBytesReader(nil, io.NopCloser(body), maxStream))
	var err error
	switch firstMark(r) {
	case '<':
		return provider.Result{Outcome: provider.NotAnAPI, Detail: "it sent a web page"}
	case '{':
		var whole []byte
		if whole, err = io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(r), maxReply)); err == nil {
			a.add(whole)
		}
	default:
		err = readEvents(r, a)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, bufio.ErrTooLong) {
		a.overflow()
	}
	return a.result(err)
}

func readEvents(r io.Reader, a *assembly) error {
	for e, err := range sse.Read(r, &sse.ReadConfig{MaxEventSize: maxReply}) {
		data := strings.TrimSpace(e.Data)
		if err != nil || data == "[DONE]" || data != "" && !a.add([]byte(data)) {
			return err
		}
	}
	return nil
}

// firstMark skips the blank lines that a queued request gets, and peeks at what follows.
func firstMark(r *bufio.Reader) byte {
	for {
		next, err := r.Peek(1)
		if err != nil {
			return 0
		}
		if len(bytes.TrimSpace(next)) > 0 {
			return next[0]
		}
		_, _ = r.Discard(1)
	}
}
