package main

import (
	"errors"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"
)

const (
	timesFloor    = "x-floor"
	timesPipeline = "x-pipeline"
	launches      = 15
	// projectFiles is how many files a launch finds in its workspace, at the usual size.
	projectFiles = 500
)

// way gives Muyu a task through one interface.
type way struct {
	name string
	give func(b *rig, s script, mode string) (timings, error)
}

func ways() []way { return []way{{"cli", (*rig).run}, {"http", (*rig).post}} }

// trial measures one way at one size, and gives its values by unit.
type trial func(b *rig, w way, size int) (map[string]float64, error)

// through runs the trial for each way, in a home of its own.
func (t trial) through(ways []way) *source {
	return &source{func(p plan, benchmarks []string, size size) (figures []figure, err error) {
		for _, w := range ways {
			b, err := newRig(p)
			if err != nil {
				return figures, err
			}
			values, err := t(b, w, int(size))
			if err := errors.Join(err, b.close()); err != nil {
				return figures, err
			}
			for unit, value := range values {
				figures = append(figures, figure{benchmarks[0], w.name, size, unit, value})
			}
		}
		return figures, nil
	}}
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

// timeShell starts bash n times. With "echo hi" that is the floor.
func timeShell(command string, n int) (times []time.Duration) {
	for range n {
		start := time.Now()
		if _, err := exec.Command("bash", "-c", command).Output(); err != nil {
			log.Fatalf("bash: %v", err)
		}
		times = append(times, time.Since(start))
	}
	return times
}

// overFloor sets the median of work's times against the floor, from just before and just after it.
func overFloor(work func() ([]time.Duration, error)) (map[string]float64, error) {
	before := timeShell("echo hi", 200)
	times, err := work()
	if err != nil || len(times) == 0 {
		return nil, errors.Join(errors.New("nothing was timed"), err)
	}
	floor := median(append(before, timeShell("echo hi", 200)...))
	log.Printf("  %.2f ms; floor %.2f ms", 1000*median(times), 1000*floor)
	return map[string]float64{timesFloor: median(times) / floor}, nil
}

func steps(n int, mode string) trial {
	return func(b *rig, w way, size int) (map[string]float64, error) {
		return overFloor(func() ([]time.Duration, error) {
			got, err := w.give(b, script{n * size, "echo hi"}, mode)
			return got.gaps, err
		})
	}
}

// cold's size is that of the workspace.
func cold(b *rig, w way, size int) (map[string]float64, error) {
	if err := b.fill(projectFiles * size); err != nil {
		return nil, err
	}
	return overFloor(func() (times []time.Duration, err error) {
		for range launches {
			got, err := w.give(b, script{}, "full")
			if err != nil {
				return nil, err
			}
			times = append(times, got.launch)
		}
		return times, nil
	})
}

func attached(b *rig, w way, size int) (map[string]float64, error) {
	if err := b.up(); err != nil {
		return nil, err
	}
	return cold(b, w, size)
}

// memory has runs of its own, since reading it slows the processes down.
func memory(b *rig, w way, size int) (map[string]float64, error) {
	peak := watchMemory(b.binary)
	got, err := w.give(b, script{1000 * size, "echo hi"}, "full")
	return map[string]float64{"MB": peak(), "KB": float64(got.firstSize) / 1000}, err
}

// flood's memory is set against that of the same task with next to no output.
func flood(b *rig, w way, size int) (map[string]float64, error) {
	output := func(bytes int) string { return fmt.Sprintf(`head -c %d /dev/zero | tr '\0' x`, bytes) }
	peak := watchMemory(b.binary)
	_, quietErr := w.give(b, script{3, "sleep 0.5; " + output(10)}, "full")
	quiet := peak()
	peak = watchMemory(b.binary)
	command := output(1e9 * size)
	got, err := w.give(b, script{3, command}, "full")
	added := peak() - quiet
	if err := errors.Join(quietErr, err); err != nil {
		return nil, err
	}
	return map[string]float64{"MB": added, timesPipeline: median(got.gaps) / median(timeShell(command+" | cat >/dev/null", 3))}, nil
}
