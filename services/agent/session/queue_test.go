package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestTheQueueIsBounded(t *testing.T) {
	for text, room := range map[string]int{"x": maxQueue, strings.Repeat("x", api.MaxText): maxQueueSize / api.MaxText} {
		s := New("s")
		s.apply(&event.SessionStarted{})
		for i := range room - 1 {
			queued := said(fmt.Sprint(i))
			queued.Body.Text = text
			s.apply(&queued)
		}
		last, err := s.Send(api.SendRequest{Message: "last", Text: text}, "")
		if err != nil {
			t.Fatal(err)
		}
		s.apply(payloadOf(last[0]))
		if _, err := s.Send(api.SendRequest{Message: "over", Text: "x"}, ""); !api.Is(err, api.TooLarge) {
			t.Errorf("after %d messages: %v", room, err)
		}
	}
}
