package e2e

import (
	"io"
	"net/http"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestRequestsInFlightGet503WhenTheStackStops(t *testing.T) {
	s := newStack(t).up()
	s.model.answer(func(request) reply { return reply{gate: make(chan struct{})} })
	wait := object{"cwd": s.dir, "args": object{"command": "sleep 600"}}
	requests := map[string]*http.Request{
		"adapter": s.request("adapter", "POST", "/v1/chat/completions", object{"model": "stand-in", "messages": []object{{"role": "user", "content": "hi"}}}),
	}
	for _, service := range []string{"agent", "runner", "ui"} {
		wait["session"] = s.session(event.Full)
		requests[service] = s.request(service, "POST", "/api/tools/shell", wait)
	}
	answers := make(chan [2]string, len(requests))
	for service, r := range requests {
		go func() {
			response, err := http.DefaultTransport.RoundTrip(r)
			if err != nil {
				answers <- [2]string{service, err.Error()}
				return
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			answers <- [2]string{service, response.Status + " " + string(body)}
		}()
	}
	eventually(t, "all are under way", func() bool { return len(all[event.ToolStarted](s)) == 3 && len(s.model.requests()) == 1 })
	s.down()
	for range requests {
		answer := <-answers
		wantText(t, answer[0]+": "+answer[1], "503 Service Unavailable", "stopping")
	}
}
