package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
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
	dir := home.Dir(b.TempDir())
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	muyu := func(args ...string) *exec.Cmd {
		cmd := exec.Command(binary, args...)
		cmd.Env = append(config.WithoutProvider(os.Environ()), isolated(string(dir))...)
		return cmd
	}
	measure := func(name string, args ...string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				// A search that finds nothing exits with 1, after it has printed.
				if out, err := muyu(args...).Output(); len(out) == 0 {
					b.Fatal(err)
				}
			}
		})
	}
	measure("start with an empty log", "jobs")
	func() {
		up := muyu("up", "--no-open")
		must(up.Start())
		defer func() { _, _ = up.Process.Signal(os.Interrupt), up.Wait() }()
		conn, err := config.Default(dir).Connect(b.Context(), api.Owner)
		must(err)
		defer conn.Close()
		random := rand.New(rand.NewPCG(1, 2))
		for n := range 3323 {
			_, err := eventlog.Append(b.Context(), conn, wordy(n, random)...)
			must(err)
		}
		b.Run("rebuild the index", func(b *testing.B) {
			for b.Loop() {
				must(os.RemoveAll(dir.Path("projections", "search")))
				_, err := api.SearchSessions.Call(b.Context(), conn, api.FindRequest{Query: "nowhere"})
				must(err)
			}
		})
		measure("list", "sessions", "list")
		for _, query := range []string{"1000", "100", "nowhere", "1000 nowhere", "一丁", "一丁一丁一丁一丁", "侀侁"} {
			measure(fmt.Sprint("search ", query), "sessions", "search", "--json", query)
		}
		measure("disk", "sessions", "disk")
	}()
	measure("start", "jobs")
}
