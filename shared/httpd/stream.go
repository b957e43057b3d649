package httpd

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	keepAlive = 15 * time.Second
	// keptBuffer is the most that a stream holds on to after a large event.
	keptBuffer = 512 << 10
)

// Stream is a response of server-sent events. Any goroutine may send.
type Stream struct {
	mu       sync.Mutex
	response *echo.Response
	pending  []byte
}

// ServeStream answers with the events that produce sends, until it returns.
// Its context ends when the client leaves.
func ServeStream(c echo.Context, produce func(context.Context, *Stream) error) error {
	c.Response().Header().Set("Content-Type", "text/event-stream")
	c.Response().WriteHeader(http.StatusOK)
	c.Response().Flush()
	s := &Stream{response: c.Response()}

	var keeper sync.WaitGroup
	defer keeper.Wait()
	ctx, cancel := context.WithCancel(c.Request().Context())
	defer cancel()
	keeper.Go(func() {
		for api.Sleep(ctx, keepAlive) == nil {
			s.mu.Lock()
			s.pending = append(s.pending, ": keep-alive\n\n"...)
			s.mu.Unlock()
			_ = s.Flush() // a client that has left ends ctx
		}
	})
	if produce(ctx, s) != nil {
		panic(http.ErrAbortHandler) // net/http's way to show the client that the stream is not whole
	}
	return nil
}

// Add queues an event whose data is one line. An id of 0 and an empty name are left out.
func (s *Stream) Add(id int64, name string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id != 0 {
		s.pending = append(strconv.AppendInt(append(s.pending, "id: "...), id, 10), '\n')
	}
	if name != "" {
		s.pending = append(s.pending, "event: "+name+"\n"...)
	}
	s.pending = append(append(append(s.pending, "data: "...), data...), "\n\n"...)
}

// Flush sends what is queued.
func (s *Stream) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.response.Write(s.pending)
	s.response.Flush()
	if s.pending = s.pending[:0]; cap(s.pending) > keptBuffer {
		s.pending = nil
	}
	return err
}
