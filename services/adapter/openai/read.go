package openai

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// maxReply bounds what one reply may say. The longest that a model allows is under 2 MiB.
const maxReply = 16 << 20

// Read is the one tolerant reader of a response, streamed or not.
func Read(status int, header http.Header, body io.Reader, out provider.Sink) provider.Result {
	if status != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(body, 64<<10))
		result := refusal(status, text)
		result.RetryAfter = retryAfter(header)
		return result
	}
	a := newAssembly(out)
	r := bufio.NewReader(body)
	switch firstMark(r) {
	case '<':
		return provider.Result{Outcome: provider.NotAnAPI, Detail: "it sent a web page"}
	case '{':
		whole, err := io.ReadAll(io.LimitReader(r, maxReply))
		if err != nil {
			return a.result(err)
		}
		a.add(whole)
		return a.result(nil)
	}
	for e, err := range sse.Read(r, &sse.ReadConfig{MaxEventSize: maxReply}) {
		data := strings.TrimSpace(e.Data)
		if err != nil || data == "[DONE]" || data != "" && !a.add([]byte(data)) {
			return a.result(err)
		}
	}
	return a.result(nil)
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
