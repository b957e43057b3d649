//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/muyu-harness/muyu/shared/event"
)

const sawRun = "run.txt"

// nextRun begins another `muyu run` if the last has ended. It is called between
// strikes, since a command that finds no stack would start one of its own.
func (s *striker) nextRun(ctx context.Context) (err error) {
	if s.terminal != nil && !s.terminal.over() {
		return nil
	}
	if err := s.endRun(ctx); err != nil {
		return err
	}
	s.terminal, err = s.launch(ctx, sawRun, "\n", "run", "--json", "--mode", "full", plan("run", "tree", "run", "task", "run", "run"))
	return err
}

// endRun waits for `muyu run`. An exit with 0 acknowledges a finished turn.
func (s *striker) endRun(ctx context.Context) error {
	run := s.terminal
	if s.terminal = nil; run == nil {
		return nil
	}
	if err := s.awaitEnd(ctx, run); err != nil {
		return err
	}
	lines, err := os.ReadFile(s.path(sawRun))
	if err != nil {
		return err
	}
	if run.err != nil {
		_, lastWords, _ := bytes.Cut(lines, []byte("\nmuyu:"))
		s.count(fmt.Sprintf("muyu run: %v%.40s", run.err, bytes.TrimRight(lastWords, "\n")))
		return nil
	}
	printed, err := parseEvents(lines)
	if err != nil {
		return err
	}
	for _, e := range printed {
		if p, ok := e.payload.(*event.TurnFinished); ok && p.Outcome == event.TurnDone {
			s.acknowledge(e.Type, e.Session, p.Turn, e.Seq)
			s.count("muyu run: done")
			return nil
		}
	}
	return errors.New("muyu run exited with 0, and printed no finished turn")
}
