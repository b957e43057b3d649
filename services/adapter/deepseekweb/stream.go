package deepseekweb

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// The bounds of a reply's stream, of which about a tenth is text, and of one event, which may hold the whole reply.
const maxStream, maxEvent = 64 << 20, 16 << 20

// stream follows one reply.
type stream struct {
	editor
	id      int64         // the reply's own, once the site has said it
	named   chan struct{} // closed then
	shown   map[string]*display
	began   func(id int64)
	settled func() // the status is final, though the site may yet withdraw the reply
}

// display is what a person has been shown of one of the two texts.
type display struct {
	io.Writer
	text strings.Builder
}

func newStream(out provider.Sink) *stream {
	s := &stream{
		shown: map[string]*display{thinking: {Writer: out.Reasoning}, answer: {Writer: out.Text}},
		named: make(chan struct{}), began: func(int64) {}, settled: func() {},
	}
	s.added = s.show
	return s
}

func (s *stream) show(kind string, piece []byte) {
	if d := s.shown[kind]; d != nil && len(piece) > 0 && !s.replaced {
		d.text.Write(piece)
		_, _ = d.Write(piece) // a reader that has left cancels the request
	}
}

// catchUp shows the unseen end of text that was replaced, as by a snapshot.
func (s *stream) catchUp() {
	s.replaced = false
	for _, kind := range []string{thinking, answer} {
		if unseen, ok := strings.CutPrefix(s.text(kind), s.shown[kind].text.String()); ok {
			s.show(kind, []byte(unseen))
		}
	}
}

// final reports whether the site has stopped writing the reply.
func (s *stream) final() bool { return s.Status != "" && s.Status != "WIP" }

// read returns nil only for a complete reply.
func (s *stream) read(body io.Reader) *failure {
	var at cursor
	var reported *failure
	var broken error
	for e, err := range sse.Read(http.MaxBytesReader(nil, io.NopCloser(body), maxStream), &sse.ReadConfig{MaxEventSize: maxEvent}) {
		if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, bufio.ErrTooLong) {
			return &failure{kind: length, message: fmt.Sprintf("the stream is over %d MiB, or one event over %d MiB", maxStream>>20, maxEvent>>20)}
		}
		if err != nil {
			if !s.final() { // afterwards, the connection need not end well
				broken = err
			}
			break
		}
		switch e.Type {
		case "ready":
			var ready struct {
				ID int64 `json:"response_message_id"`
			}
			if broken = json.Unmarshal([]byte(e.Data), &ready); broken == nil && s.id == 0 && ready.ID != 0 {
				s.id = ready.ID
				close(s.named)
				s.began(s.id)
			}
		case "hint", "toast":
			reported = cmp.Or(reported, s.hint(e.Data))
		case "", "message":
			broken = s.patch(&at, e.Data)
		}
		if broken != nil || e.Type == "close" {
			break
		}
		if s.final() || reported != nil {
			s.settled()
		}
	}
	return cmp.Or(reported, s.judge(broken))
}

func (s *stream) patch(at *cursor, data string) error {
	if strings.TrimSpace(data) == "" {
		return nil
	}
	var p patch
	err := json.Unmarshal([]byte(data), &p)
	if err == nil {
		err = s.apply(at, "", p, 0)
	}
	if s.replaced {
		s.catchUp()
	}
	return err
}

// hint returns the error that an event reports, if it is one.
func (s *stream) hint(data string) *failure {
	var h struct {
		Type, Content string
		Reason        string `json:"finish_reason"`
		Clear         bool   `json:"clear_response"`
	}
	if err := json.Unmarshal([]byte(data), &h); err != nil {
		return &failure{kind: fault, message: data}
	}
	if h.Clear {
		s.document = document{Status: s.Status}
	}
	if h.Type != "error" {
		return nil
	}
	return &failure{kind: kindOfReason(h.Reason), code: h.Reason, message: h.Content}
}

func (s *stream) judge(broken error) *failure {
	switch {
	case s.Status == "CONTENT_FILTER":
		return &failure{kind: filtered, message: s.text("TEMPLATE_RESPONSE")}
	case broken != nil:
		return &failure{kind: truncated, message: broken.Error()}
	case !s.final():
		return &failure{kind: truncated}
	case s.Status != "FINISHED":
		return &failure{kind: incomplete, message: "its status is " + s.Status}
	case strings.TrimSpace(s.text(answer)) == "":
		return &failure{kind: empty}
	}
	return nil
}
