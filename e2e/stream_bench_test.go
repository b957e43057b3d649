package e2e

import (
	"bufio"
	"bytes"
	"errors"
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

// atBothSizes runs measure as name/1x and name/10x, each on a stack of its own.
func atBothSizes(b *testing.B, name string, measure func(b *testing.B, s *stack, scale int)) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(name, "/", scale, "x"), func(b *testing.B) { measure(b, newStack(b).up(), scale) })
	}
}

// BenchmarkTargetAppends has 64 writers store 50,000 events, one to a request, each in a session of its own.
func BenchmarkTargetAppends(b *testing.B) {
	measure := func(b *testing.B, size int, store func(event.Event) error) {
		for b.Loop() {
			var taken atomic.Int64
			var writers errgroup.Group
			for i := range 64 {
				writers.Go(func() (err error) {
					for session := fmt.Sprint("writer", i); err == nil && taken.Add(1) <= int64(size); {
						err = store(smallEvent(session))
					}
					return err
				})
			}
			if err := writers.Wait(); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(size*b.N)/b.Elapsed().Seconds(), "events/s")
	}
	atBothSizes(b, "NATS", func(b *testing.B, s *stack, scale int) {
		conn := s.conn()
		measure(b, 50_000*scale, func(e event.Event) error {
			_, err := eventlog.Append(b.Context(), conn, e)
			return err
		})
	})
	atBothSizes(b, "HTTP", func(b *testing.B, s *stack, scale int) {
		template, transport := s.request("ui", "POST", "/api/log", nil), &http.Transport{MaxIdleConnsPerHost: 64}
		defer transport.CloseIdleConnections()
		measure(b, 50_000*scale, func(e event.Event) error {
			r, body := template.WithContext(b.Context()), event.JSON(api.AppendRequest{Events: []event.Event{e}})
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return drain(transport.RoundTrip(r))
		})
	})
}

func drain(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}

// BenchmarkTargetReplay reads a log of 50,000 events from its start.
func BenchmarkTargetReplay(b *testing.B) {
	measure := func(replay func(*stack) error) func(*testing.B, *stack, int) {
		return func(b *testing.B, s *stack, scale int) {
			for range 50 * scale {
				batch := make([]event.Event, 1000)
				for i := range batch {
					batch[i] = smallEvent("past")
				}
				_, err := eventlog.Append(b.Context(), s.conn(), batch...)
				s.must(err)
			}
			for b.Loop() {
				s.must(replay(s))
			}
			b.ReportMetric(float64(50_000*scale*b.N)/b.Elapsed().Seconds(), "events/s")
		}
	}
	atBothSizes(b, "CLI", measure(func(s *stack) error { return s.command("events").Run() }))
	atBothSizes(b, "HTTP", measure(func(s *stack) error {
		return drain(http.DefaultClient.Do(s.request("ui", "GET", "/api/events?follow=false", nil)))
	}))
}

// BenchmarkTargetCommitToClient is the p99 for 100 SSE clients beside a frozen one. It counts
// from before the append, so the sync to disk is included.
func BenchmarkTargetCommitToClient(b *testing.B) {
	atBothSizes(b, "HTTP", func(b *testing.B, s *stack, scale int) {
		frozen, err := http.DefaultClient.Do(s.request("ui", "GET", "/api/events", nil))
		s.must(err)
		defer frozen.Body.Close()
		for range 200 { // enough to fill its socket
			do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{event.New(event.NewID(), "", event.NoticePosted{Body: event.Text{Text: strings.Repeat("x", 60_000)}})}})
		}
		arrivals := make(chan time.Time, 100*scale)
		var readers sync.WaitGroup
		defer readers.Wait()
		for range cap(arrivals) {
			response, err := http.DefaultClient.Do(s.request("ui", "GET", "/api/events?after=200", nil))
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
		deliver := func() (delays []time.Duration) {
			start := time.Now()
			_, err := eventlog.Append(b.Context(), s.conn(), smallEvent("live"))
			s.must(err)
			for range cap(arrivals) {
				delays = append(delays, (<-arrivals).Sub(start))
			}
			return delays
		}
		deliver() // after this, every client has caught up
		var delays []time.Duration
		for b.Loop() {
			delays = append(delays, deliver()...)
		}
		slices.Sort(delays)
		b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
	})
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

// BenchmarkTargetIdle measures a stack that has run a task in one session, or in ten.
func BenchmarkTargetIdle(b *testing.B) {
	atBothSizes(b, "CLI", func(b *testing.B, s *stack, scale int) {
		for range scale {
			s.model.play(runs("echo hi"))
			s.ok("run", "go")
		}
		time.Sleep(2 * time.Second)
		before := cpuTime(s)
		for b.Loop() {
			time.Sleep(8 * time.Second)
		}
		b.ReportMetric(100*float64(cpuTime(s)-before)/float64(b.Elapsed()), "%-of-a-core")
	})
}
