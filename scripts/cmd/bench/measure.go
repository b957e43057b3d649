package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
)

// size is how many times the target's own size a run is.
type size int

const usual, tenfold size = 1, 10

// figure is one measurement.
type figure struct {
	benchmark string
	through   string // the interface, or the kind of input
	size      size
	unit      string
	value     float64
}

// source runs some of its benchmarks at one size, together, since they may share a costly input.
type source struct {
	run func(p plan, benchmarks []string, size size) ([]figure, error)
}

// measure runs each benchmark once, however many targets read it. One that fails does not stop the others.
func (p plan) measure() (figures []figure, err error) {
	var sources []*source
	wanted := map[*source][]string{}
	for _, t := range p.targets {
		for _, s := range t.sources {
			if wanted[s] == nil {
				sources = append(sources, s)
			}
			if !slices.Contains(wanted[s], t.benchmark) {
				wanted[s] = append(wanted[s], t.benchmark)
			}
		}
	}
	for _, size := range p.sizes {
		for _, s := range sources {
			log.Printf("%v, %d ×", wanted[s], size)
			got, failed := s.run(p, wanted[s], size)
			for _, f := range got { // so that a run which is cut short leaves something
				log.Printf("  %s by %s: %.4g %s", f.benchmark, f.through, f.value, f.unit)
			}
			figures = append(figures, got...)
			if failed != nil {
				err = errors.Join(err, fmt.Errorf("%v: %w", wanted[s], failed))
			}
		}
	}
	return figures, err
}
