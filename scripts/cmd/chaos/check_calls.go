//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

// fate is what the log says of one call.
type fate struct {
	session, token  string
	claims, results int
	refused, ran    bool // by a person; to its end
}

func fates(h history) map[string]*fate {
	all := map[string]*fate{}
	for _, e := range h.entries {
		of := func(call string) *fate {
			if all[call] == nil {
				all[call] = &fate{session: e.Session}
			}
			return all[call]
		}
		switch p := e.payload.(type) {
		case *event.ModelReplied:
			for _, c := range p.Body.Calls {
				of(c.Call).token = tokenIn(c.Arguments)
			}
		case *event.ToolRequested:
			of(p.Call).token = tokenIn(string(p.Body.Args))
		case *event.ApprovalAnswered:
			of(p.Call).refused = !p.Allow
		case *event.ToolStarted:
			of(p.Call).claims++
		case *event.ToolFinished:
			f := of(p.Call)
			f.results, f.ran = f.results+1, p.Outcome == event.OK && p.Exit != nil
		}
	}
	return all
}

// checkCalls holds the traces that commands left against the log: one at most for each
// claim, one at least for each success, and none for a call that was refused or never logged.
func (t *trial) checkCalls(h history) error {
	least, most := map[string]int{}, map[string]int{}
	for call, f := range fates(h) {
		if f.claims > 1 || f.results > 1 || f.results == 0 && !h.deleted[f.session] {
			t.broke(oneResult, "call %s has %d claims and %d results", call, f.claims, f.results)
		}
		if f.claims > 0 && !f.refused {
			most[f.token]++
		}
		if f.ran && f.token != "" {
			least[f.token]++
		}
	}
	files, err := filepath.Glob(t.path("work", "*", traces))
	if err != nil {
		return err
	}
	ran := map[string]int{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		for token := range strings.FieldsSeq(string(text)) {
			if ran[token]++; h.deleted[filepath.Base(strings.TrimSuffix(file, traces))] { // its arguments are erased
				most[token] = 1
			}
		}
	}
	for token := range least {
		ran[token] += 0
	}
	for token, n := range ran {
		if n < least[token] || n > most[token] {
			t.broke(ranOnce, "the command %s ran %d times, where the log allows %d to %d", token, n, least[token], most[token])
		}
	}
	return nil
}
