// Command bench times `muyu run` against a model, beside the floor of the same
// run: the cost of starting a shell. The method is in docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"
)

const launches = 15

func main() {
	log.SetFlags(0)
	binary := flag.String("muyu", "bin/muyu", "the binary to time")
	url := flag.String("model", "", "base URL of a model, which then decides the steps (default: a stand-in that answers at once)")
	flag.Parse()
	path, err := filepath.Abs(*binary)
	if err == nil {
		err = bench(path, *url)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func bench(binary, url string) error {
	m, err := startMeter(url)
	if err != nil {
		return err
	}
	defer m.Close()
	b := &rig{binary: binary, meter: m, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	defer b.table.Flush()
	fmt.Fprintln(b.table, "\tmeasured\tfloor\tratio\tmust")
	rows := []func() error{b.steps(1000, "full", "4.5"), b.steps(1000, "auto", "5.5"), b.launch(false, "90"), b.launch(true, "25"), b.memory}
	if url == "" {
		rows = append(slices.Insert(rows, 0, b.steps(100, "full", "4")), b.flood)
	}
	for _, row := range rows {
		if err := row(); err != nil {
			return err
		}
	}
	return nil
}

func (b *rig) row(name string, measured, floor time.Duration, must string) {
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	fmt.Fprintf(b.table, "%s\t%.2f ms\t%.2f ms\t%.2f ×\t%s ×\n", name, ms(measured), ms(floor), ms(measured)/ms(floor), must)
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/2]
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

// beside returns the floor, from just before and just after work.
func beside(work func() error) (time.Duration, error) {
	before := timeShell("echo hi", 200)
	err := work()
	return median(append(before, timeShell("echo hi", 200)...)), err
}

func (b *rig) steps(n int, mode, must string) func() error {
	return b.inNewHome(func() error {
		var got timings
		floor, err := beside(func() (err error) {
			got, err = b.run(script{n, "echo hi"}, "--mode", mode)
			return err
		})
		b.row(fmt.Sprintf("Step p50, %d steps, %s", len(got.gaps), mode), median(got.gaps), floor, must)
		return err
	})
}

func (b *rig) launch(attached bool, must string) func() error {
	return b.inNewHome(func() error {
		name := "Launch to first request, cold"
		if attached {
			stop, err := b.up()
			if err != nil {
				return err
			}
			defer stop()
			name = "Launch to first request, attached"
		}
		var times []time.Duration
		floor, err := beside(func() error {
			for range launches {
				got, err := b.run(script{}, "--mode", "plan", "--max-steps", "1")
				if got.launch == 0 {
					return err
				}
				times = append(times, got.launch)
			}
			return nil
		})
		b.row(name, median(times), floor, must)
		return err
	})
}

// memory has a run of its own, since reading it slows the processes down.
func (b *rig) memory() error {
	return b.inNewHome(func() error {
		peak := watchMemory(b.binary)
		got, err := b.run(script{1000, "echo hi"}, "--mode", "full")
		fmt.Fprintf(b.table, "Peak memory, %d steps\t%.1f MB\t\t\t75 MB\n", len(got.gaps), peak())
		fmt.Fprintf(b.table, "First request\t%.1f KB\t\t\t9 KB\n", float64(got.firstSize)/1000)
		return err
	})()
}

func (b *rig) flood() error {
	const command = "head -c 1000000000 /dev/zero | tr '\\0' x"
	return b.inNewHome(func() error {
		got, err := b.run(script{3, command}, "--mode", "full")
		b.row("1 GB of output", median(got.gaps), median(timeShell(command+" | cat >/dev/null", 3)), "1.3")
		return err
	})()
}
