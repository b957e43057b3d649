package api

import (
	"bytes"
	"context"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// connect gives a connection to a NATS server of the test's own.
func connect(t *testing.T) *Conn {
	embedded, err := server.NewServer(&server.Options{DontListen: true, NoLog: true, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	embedded.Start()
	t.Cleanup(embedded.Shutdown)
	c, err := Connect(t.Context(), "", Owner, slog.New(slog.DiscardHandler), nats.InProcessServer(embedded))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestMessagesOfAnySizeUpToTheLimitArriveWhole(t *testing.T) {
	c := connect(t)
	c.serve(ReadHead.Spec, func(_ context.Context, data []byte) ([]byte, error) { return data, nil })
	text := bytes.Repeat([]byte("0123456"), MaxMessage/7+1)
	for _, size := range []int{0, 1, frameSize, frameSize + 1, 2 * frameSize, frameSize + window, frameSize + window + 1, 3*window - 1} {
		if reply, err := c.repeat(t.Context(), ReadHead.Spec, untilAnswered, text[:size]); err != nil || !bytes.Equal(reply, text[:size]) {
			t.Errorf("%d bytes came back as %d: %v", size, len(reply), err)
		}
	}
	if _, err := c.request(t.Context(), ReadHead.Spec, text); !Is(err, TooLarge) {
		t.Errorf("over the limit: %v", err)
	}
}

func TestALongRequestWaitsForItsReceiver(t *testing.T) {
	c := connect(t)
	inbox, received := c.nc.NewInbox(), 0
	c.Subscribe(ReadHead.Subject(), func(first *nats.Msg) { c.askForMore(first, &receipt{subject: inbox}) })
	c.Subscribe(inbox, func(msg *nats.Msg) {
		if received += len(msg.Data); msg.Reply != "" {
			c.Publish(&nats.Msg{Subject: msg.Reply, Data: []byte(strconv.Itoa(received))})
		}
	})
	if reply, err := c.request(t.Context(), ReadHead.Spec, make([]byte, 3*window)); string(reply) != strconv.Itoa(window) {
		t.Errorf("it waited after %s bytes: %v", reply, err)
	}
}

func TestReplyWithAFrameMissingIsNotTaken(t *testing.T) {
	c := connect(t)
	c.Subscribe(ReadHead.Subject(), func(request *nats.Msg) {
		for _, msg := range []*nats.Msg{frame(request.Reply, frameMore, []byte(`{"seq":1`)), frame(request.Reply, frameLast, []byte(`3}`))} {
			msg.Header.Set(sizeHeader, strconv.Itoa(len(`{"seq":123}`)))
			c.Publish(msg)
		}
	})
	if head, err := ReadHead.Try(t.Context(), c, None{}); !Is(err, Unavailable) {
		t.Errorf("got %v, %v", head, err)
	}
}

func TestImpossibleNameIsRefusedAndTheConnectionLives(t *testing.T) {
	c := connect(t)
	for _, name := range []string{strings.Repeat("x", 5000), "a b"} {
		if _, err := PingClient.At(name).Try(t.Context(), c, None{}); !Is(err, Invalid) || c.Flush() != nil {
			t.Errorf("%.9s: %v", name, err)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := []byte(`{"args":` + strings.Repeat("[", 20<<20))
	if DecodeStrict(deep, &RunRequest{}) == nil || decodeReply(deep, &RunRequest{}) == nil {
		t.Error("it was accepted")
	}
}
