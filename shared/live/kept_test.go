package live

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nats-io/nats.go"
)

func TestALateWatcherGetsSoMuchOfTheEnd(t *testing.T) {
	for kind, kept := range map[Kind]int{Text: 128 << 10, Output: 16 << 10} {
		synctest.Test(t, func(t *testing.T) {
			var last Delta
			p := &Publisher{streams: map[*Stream]struct{}{}, publish: func(msg *nats.Msg) { _ = json.Unmarshal(msg.Data, &last) }}
			s, end := p.Open("s", "call", kind), strings.Repeat("x", kept)
			defer s.Close()
			_, _ = s.Write([]byte("!" + end))
			if s.flush(true); last.Text != end {
				t.Errorf("of %s it got %d bytes", kind, len(last.Text))
			}
		})
	}
}
