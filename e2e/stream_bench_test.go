package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

func smallEvent(session string) event.Event {
	return event.New(event.NewID(), session, event.NoticePosted{Kind: "bench", Body: event.Text{Text: strings.Repeat("a few words ", 10)}})
}

func BenchmarkAppendFrom64Writers(b *testing.B) {
	s := newStack(b).up()
	conn := s.conn()
	var taken atomic.Int64
	var writers errgroup.Group
	b.ResetTimer()
	for i := range 64 {
		writers.Go(func() (err error) {
			for err == nil && taken.Add(1) <= int64(b.N) {
				_, err = eventlog.Append(b.Context(), conn, smallEvent(fmt.Sprint("writer", i)))
			}
			return err
		})
	}
	s.must(writers.Wait())
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "appends/s")
}

func BenchmarkReplay(b *testing.B) {
	for _, size := range []int{50_000, 500_000} {
		s := newStack(b).up()
		for range size / 1000 {
			batch := make([]event.Event, 1000)
			for i := range batch {
				batch[i] = smallEvent("past")
			}
			do(s, api.AppendEvents, api.AppendRequest{Events: batch})
		}
		for name, replay := range map[string]func() error{
			"muyu events": func() error { return s.command("events").Run() },
			"SSE": func() error {
				response, err := http.DefaultClient.Do(s.request("ui", "GET", "/api/events?follow=false", nil))
				if err == nil {
					defer response.Body.Close()
					_, err = io.Copy(io.Discard, response.Body)
				}
				return err
			},
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					s.must(replay())
				}
				b.ReportMetric(float64(size*b.N)/b.Elapsed().Seconds(), "events/s")
			})
		}
		s.down()
	}
}

// BenchmarkCommitTo100Clients counts from before the append, so the sync to disk is included.
func BenchmarkCommitTo100Clients(b *testing.B) {
	s := newStack(b).up()
	frozen, err := http.DefaultClient.Do(s.request("ui", "GET", "/api/events", nil))
	s.must(err)
	defer frozen.Body.Close()
	for range 200 { // enough to fill its socket
		do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{event.New(event.NewID(), "", event.NoticePosted{Body: event.Text{Text: strings.Repeat("x", 60_000)}})}})
	}
	arrivals := make(chan time.Time, 100)
	var readers sync.WaitGroup
	defer readers.Wait()
	for range 100 {
		r := s.request("ui", "GET", "/api/events?after=200", nil)
		response, err := http.DefaultClient.Do(r)
		s.must(err)
		defer response.Body.Close()
		readers.Go(func() {
			for lines := bufio.NewScanner(response.Body); lines.Scan(); {
				if strings.HasPrefix(lines.Text(), "data: ") {
					arrivals <- time.Now()
				}
			}
		})
	}
	var delays []time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := eventlog.Append(b.Context(), s.conn(), smallEvent("live"))
		s.must(err)
		for range 100 {
			delays = append(delays, (<-arrivals).Sub(start))
		}
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}

// cpuTime is what the six services have used. It needs Linux's /proc.
func cpuTime(s *stack) (total time.Duration) {
	for _, name := range services {
		threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", s.service(name).PID))
		if err != nil {
			s.t.Skip(err)
		}
		for _, thread := range threads {
			var ran time.Duration
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/schedstat", s.service(name).PID, thread.Name()))
			_, _ = fmt.Sscan(string(stat), &ran)
			total += ran
		}
	}
	return total
}

func BenchmarkIdleStack(b *testing.B) {
	s := newStack(b).up()
	s.model.play(runs("echo hi"))
	s.ok("run", "go")
	time.Sleep(2 * time.Second)
	before := cpuTime(s)
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(100*float64(cpuTime(s)-before)/float64(b.Elapsed()), "%-of-a-core")
}

func BenchmarkSessionsAtOnce(b *testing.B) {
	const steps = 100
	for _, sessions := range []int{1, 50} {
		b.Run(fmt.Sprint(sessions), func(b *testing.B) {
			s := newStack(b).up()
			s.model.answer(func(r request) reply {
				s.model.received = nil
				if n := len(r.texts("tool")); n < steps {
					return runs(fmt.Sprint("echo ", n))
				}
				return says("done")
			})
			before := cpuTime(s)
			for b.Loop() {
				var ids []string
				for range sessions {
					ids = append(ids, s.session(event.Full))
					s.say(ids[len(ids)-1], "go")
				}
				for _, id := range ids {
					s.ok("wait", id)
				}
			}
			b.ReportMetric((cpuTime(s)-before).Seconds()*1000/float64(b.N*sessions*steps), "CPU-ms/step")
			wantEqual(b, "calls that succeeded", strings.Count(outcomes(s), "ok"), b.N*sessions*steps)
		})
	}
}
