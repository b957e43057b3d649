package live

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// However text is cut, paced and replayed, a watcher has its end, in whole characters, and no delta is too large.
func watcherHasTheEnd(t *rapid.T) {
	var text string
	for range rapid.IntRange(1, 4).Draw(t, "parts") {
		text += strings.Repeat(rapid.StringN(1, 4, -1).Draw(t, "part"), rapid.SampledFrom([]int{1, 7, 1500, 6000}).Draw(t, "times"))
	}
	type step struct{ size, then int }
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		return step{rapid.IntRange(0, 2*Output.kept()+1).Draw(t, "size"), rapid.IntRange(0, 2).Draw(t, "then")}
	}), 0, 20).Draw(t, "steps")

	var seen string
	var largest int
	rapid.SyncTest(t, func(*rapid.T) {
		s := (&Publisher{streams: map[*Stream]struct{}{}, publish: func(msg *nats.Msg) {
			var d Delta
			if _ = json.Unmarshal(msg.Data, &d); d.Reset {
				seen = ""
			}
			seen, largest = seen+d.Text, max(largest, len(d.Text))
		}}).Open("s", "call", Output)
		defer s.Close()
		rest := []byte(text)
		for _, step := range append(steps, step{len(rest), 1}) {
			n, _ := s.Write(rest[:min(step.size, len(rest))])
			switch rest = rest[n:]; step.then {
			case 1:
				time.Sleep(flushEvery)
				synctest.Wait()
			case 2:
				s.flush(true)
			}
		}
	})
	if !strings.HasSuffix(text, seen) || len(seen) < min(len(text), Output.kept()-6) || largest > Output.kept() {
		t.Fatalf("of %d bytes the watcher has %d, and the largest delta had %d", len(text), len(seen), largest)
	}
}

func TestWatcherHasTheEnd(t *testing.T) { rapid.Check(t, watcherHasTheEnd) }

func FuzzStream(f *testing.F) {
	f.Add([]byte(strings.Repeat("木鱼 knocks", 100)))
	f.Fuzz(rapid.MakeFuzz(watcherHasTheEnd))
}
