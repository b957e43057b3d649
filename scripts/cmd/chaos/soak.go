//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// The first third of a soak is not judged. It must outlast the two minutes for which an idle session stays loaded.
	shortestSoak = 9 * time.Minute
	sampleEvery  = 10 * time.Second
	// A figure is flat unless it grows by more than this share of itself, and also by more than its slack.
	flatShare = 0.1
)

// usage is a process's figures, in the order of measures.
type usage [3]float64

type measure struct {
	name  string
	slack float64
}

func measures() []measure {
	return []measure{{"memory (MB)", 1}, {"goroutines", 5}, {"descriptors", 3}}
}

// sampleAll samples each of Muyu's processes, none of which may end meanwhile.
// Keepers come and go with the commands, so they are taken together.
func (t *trial) sampleAll(ctx context.Context) error {
	t.samples = map[string][]usage{}
	pids := map[string]int{}
	for range t.soak / sampleEvery {
		if err := api.Sleep(ctx, sampleEvery); err != nil {
			return err
		}
		var keepers []usage
		for _, p := range t.members() {
			role, now := t.role(p), usageOf(p)
			switch {
			case role == "keeper":
				keepers = append(keepers, now)
				continue
			case role == "" || pids[role] == p.parent: // between fork and exec, a child looks like its parent
				continue
			case pids[role] != 0 && pids[role] != p.pid:
				return flat.breaks(fmt.Errorf("the %s ended by itself", role))
			}
			goroutines, err := t.stacks(ctx, p)
			if err != nil {
				return flat.breaks(err)
			}
			now[1] = float64(goroutines)
			pids[role], t.samples[role] = p.pid, append(t.samples[role], now)
		}
		if len(keepers) > 0 {
			t.samples["keeper"] = append(t.samples["keeper"], usage{median(keepers, 0), 0, median(keepers, 2)})
		}
	}
	return nil
}

// usageOf counts the memory that is the process's own, which includes SQLite's, and not the binary's shared pages.
func usageOf(p process) usage {
	var kibibytes float64
	_, anonymous, _ := bytes.Cut(readProc(p.pid, "status"), []byte("RssAnon:"))
	_, _ = fmt.Sscan(string(anonymous), &kibibytes) // 0 for a process that has just ended
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.pid))
	return usage{kibibytes * 1024 / 1e6, 0, float64(len(descriptors))}
}

func median(samples []usage, figure int) float64 {
	var values []float64
	for _, s := range samples {
		values = append(values, s[figure])
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// thirds gives a figure's median in each third of the samples.
func thirds(samples []usage, figure int) (first, middle, last float64) {
	n := len(samples)
	if n < 3 {
		return 0, 0, 0
	}
	return median(samples[:n/3], figure), median(samples[n/3:2*n/3], figure), median(samples[2*n/3:], figure)
}

func (t *trial) checkFlatness(context.Context) error {
	for role, samples := range t.samples {
		for i, m := range measures() {
			if _, middle, last := thirds(samples, i); last-middle > max(flatShare*middle, m.slack) {
				t.broke(flat, "%s: %s grew from %.1f to %.1f", role, m.name, middle, last)
			}
		}
	}
	return nil
}

func (t *trial) reportUsage(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "\nMedian of each third")
	for _, m := range measures() {
		fmt.Fprint(table, "\t", m.name)
	}
	for _, role := range slices.Sorted(maps.Keys(t.samples)) {
		fmt.Fprint(table, "\n  ", role)
		for i := range measures() {
			if first, middle, last := thirds(t.samples[role], i); last > 0 {
				fmt.Fprintf(table, "\t%.3g → %.3g → %.3g", first, middle, last)
			} else {
				fmt.Fprint(table, "\t-")
			}
		}
	}
	fmt.Fprintln(table)
}
