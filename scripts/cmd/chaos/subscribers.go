//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Each subscriber writes what it sees to a file, an event a line.
const sawStream, sawFollow, sawOn = "stream.jsonl", "follow.jsonl", "on.jsonl"

const onTypes = "turn.finished,undo.finished,schedule.fired"

// stream reads server-sent events until it is told to stop or the stream breaks.
func (c client) stream(ctx context.Context, query, lastID string, more func(sse.Event) bool) {
	response, err := c.open(ctx, http.MethodGet, "/api/events?"+query, nil, lastID)
	if err != nil {
		return
	}
	defer response.Body.Close()
	for e, err := range sse.Read(response.Body, &sse.ReadConfig{MaxEventSize: 16 << 20}) {
		if err != nil || !more(e) {
			return
		}
	}
}

// watch follows the log as a browser does, until ctx ends. It counts the work, and cues the strikes.
func (t *trial) watch(ctx context.Context) error {
	file, err := os.Create(t.path(sawStream))
	if err != nil {
		return err
	}
	defer file.Close()
	for lastID := ""; err == nil && api.Sleep(ctx, 20*time.Millisecond) == nil; {
		t.stream(ctx, "live=true", lastID, func(frame sse.Event) bool {
			if frame.Type == "live" || frame.Data == "" {
				return true
			}
			var e event.Event
			if err = json.Unmarshal([]byte(frame.Data), &e); err != nil {
				return false
			}
			lastID = frame.LastEventID
			t.tally(e)
			select {
			case t.cues <- e.Type:
			default:
			}
			_, err = fmt.Fprintln(file, frame.Data)
			return err == nil
		})
	}
	return subscribed.breaks(err)
}

// visit is a tab that opens, and is closed in the middle of its stream.
func (t *trial) visit(ctx context.Context) error {
	head, err := call(ctx, t.client, api.ReadHead, api.None{})
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	t.stream(ctx, "live=true", fmt.Sprint(max(0, head.Seq-100)), func(sse.Event) bool { return true })
	t.count("streams that came and went")
	return err
}

func (t *trial) startFollow(ctx context.Context) (err error) {
	t.follow, err = t.launch(ctx, sawFollow, "\n", "events", "--follow")
	return err
}

func (t *trial) startOn(ctx context.Context) (err error) {
	t.on, err = t.launch(ctx, "on.txt", "follows from", "on", onTypes, "--name", "chaos", "--after", "0",
		"--", "sh", "-c", `read -r line && printf '%s\n' "$line" >> "$0"`, t.path(sawOn))
	return err
}

// awaitSubscribers returns once each has all that the log holds for it.
func (t *trial) awaitSubscribers(ctx context.Context) error {
	return subscribed.breaks(t.await(ctx, func() error {
		head, err := call(ctx, t.client, api.ReadHead, api.None{})
		if err != nil {
			return err
		}
		for _, name := range []string{sawStream, sawFollow} {
			if saw, _ := os.ReadFile(t.path(name)); !bytes.Contains(saw, fmt.Appendf(nil, `{"seq":%d,`, head.Seq)) {
				return fmt.Errorf("%s lacks event %d", name, head.Seq)
			}
		}
		list, err := call(ctx, t.client, api.ListSubscribers, api.None{})
		if err == nil && (len(list.Subscribers) != 1 || list.Subscribers[0].Lag > 0) {
			err = fmt.Errorf("muyu on lags: %+v", list.Subscribers)
		}
		t.seen = head.Seq
		return err
	}))
}
