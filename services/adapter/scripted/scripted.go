// Package scripted is a provider that plays a file of replies, for tests and the tour.
package scripted

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/textfile"
)

const maxScript = 64 << 20

// Script gives a session's Nth reply from its Nth line. It counts the replies
// in the request, so it keeps no state and a restart does not lose its place.
type Script []line

type line struct {
	Reasoning string `json:"reasoning"`
	Text      string `json:"text"`
	Calls     []struct {
		Tool string          `json:"tool"`
		Args json.RawMessage `json:"args"`
	} `json:"calls"`
	DelayMS int `json:"delay_ms"` // before each word
}

// Load reads a file of JSON Lines.
func Load(path string) (Script, error) {
	data, err := textfile.Read(path, maxScript)
	if err != nil {
		return nil, err
	}
	var script Script
	for i, text := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var l line
		if err := api.DecodeStrict(text, &l); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
		if l.Text == "" && len(l.Calls) == 0 {
			return nil, fmt.Errorf(`%s, line %d: a reply needs "text" or "calls"`, path, i+1)
		}
		script = append(script, l)
	}
	return script, nil
}

// Reply implements [provider.Provider].
func (s Script) Reply(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	n := bytes.Count(req.Messages.JSON(), []byte(`"role":"assistant"`))
	if n >= len(s) {
		return provider.Result{Outcome: provider.Refused, Detail: fmt.Sprintf("the script has only %d replies", len(s))}
	}
	l := s[n]
	if l.play(ctx, out.Reasoning, l.Reasoning) != nil || l.play(ctx, out.Text, l.Text) != nil {
		return provider.Result{Outcome: provider.Truncated}
	}
	reply := event.Reply{Text: l.Text, Reasoning: l.Reasoning}
	for i, call := range l.Calls {
		reply.Calls = append(reply.Calls, event.ModelCall{
			ID: fmt.Sprintf("call_%d_%d", n+1, i+1), Tool: call.Tool, Arguments: cmp.Or(string(call.Args), "{}"),
		})
	}
	return provider.Result{Outcome: provider.OK, Reply: reply}
}

func (l line) play(ctx context.Context, w io.Writer, text string) error {
	for word := range strings.SplitAfterSeq(text, " ") {
		if word == "" {
			continue
		}
		if err := api.Sleep(ctx, time.Duration(l.DelayMS)*time.Millisecond); err != nil {
			return err
		}
		if _, err := io.WriteString(w, word); err != nil {
			return err
		}
	}
	return nil
}
