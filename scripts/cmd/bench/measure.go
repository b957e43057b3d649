package main

import (
	"errors"
	"fmt"
	"log"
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

// measure runs each benchmark once, however many targets read it. One that fails does not stop the others.
func (p plan) measure() (figures []figure, err error) {
	done := map[string]bool{}
	for _, t := range p.targets {
		if done[t.benchmark] {
			continue
		}
		done[t.benchmark] = true
		for _, size := range p.sizes {
			log.Printf("%s, %d ×", t.benchmark, size)
			got, failed := t.run(p, t.benchmark, size)
			figures = append(figures, got...)
			if failed != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", t.benchmark, failed))
			}
		}
	}
	return figures, err
}
