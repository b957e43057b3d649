package e2e

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// wordy is pastSession with words and Chinese characters that are as uneven as a language's.
func wordy(n int, random *rand.Rand) []event.Event {
	words, characters := rand.NewZipf(random, 1.1, 2, 200_000), rand.NewZipf(random, 1.05, 3, 3500)
	events := pastSession(n, time.Now(), random)
	for i, e := range events {
		var text []byte
		switch e.Type {
		case event.TypeModelReplied:
			for range random.IntN(130) {
				text = append(text, string(rune('一'+characters.Uint64()))...)
			}
			events[i].Body = event.JSON(event.Reply{Text: string(text)})
		case event.TypeToolFinished:
			for range random.IntN(280) {
				text = append(strconv.AppendUint(text, 36*36*36+words.Uint64()*7, 36), ' ')
			}
			events[i].Body = event.JSON(object{"output": string(text)})
		}
	}
	return events
}

// BenchmarkSessions times `muyu sessions` over 1,000,000 events in 3,323 sessions.
func BenchmarkSessions(b *testing.B) {
	s := newStack(b)
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				// A search that finds nothing exits with 1, after it has printed.
				if out, err := s.command(args...).Output(); len(out) == 0 {
					b.Fatal(err)
				}
			}
		})
	}
	measure("start with an empty log", "jobs")
	s.up()
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 3323 {
		do(s, api.AppendEvents, api.AppendRequest{Events: wordy(n, random)})
	}
	b.Run("rebuild the index", func(b *testing.B) {
		for b.Loop() {
			s.must(os.RemoveAll(s.home.Path("projections", "search")))
			_, err := api.SearchSessions.Call(b.Context(), s.conn(), api.FindRequest{Query: "nowhere"})
			s.must(err)
		}
	})
	measure("list", "sessions", "list")
	// The commonest word, a prefix of it, none, both; then the commonest characters, and rare ones.
	for _, query := range []string{"1000", "100", "nowhere", "1000 nowhere", "一丁", "一丁一丁一丁一丁", "侀侁"} {
		measure("search "+query, "sessions", "search", "--json", query)
	}
	measure("disk", "sessions", "disk")
	s.down()
	measure("start", "jobs")
}
