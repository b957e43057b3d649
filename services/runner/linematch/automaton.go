package linematch

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton is a DFA whose states are built from the program as the text needs them.
// A state is the offset of its row in the table.
type automaton struct {
	prog   *syntax.Prog
	table  []int32            // a row for each state: the next state by ASCII byte, and at the end of the line
	wide   map[[2]int32]int32 // the same by state and other rune
	states []state
	known  map[string]int32
	held   int // the instructions that wait in all states together
}

// state is the instructions that are waiting for a rune, and the kind of rune that came before.
type state struct {
	waiting []uint32
	before  rune
}

const (
	endOfLine = utf8.RuneSelf // its column
	row       = endOfLine + 1

	// What a cell holds, if not a state.
	unknown = 0
	matched = -1
	failed  = -2

	start = row // the first row is unused, so that no state is unknown

	maxStates, maxWide, maxHeld = 2000, 50_000, 1 << 20 // beyond these it starts afresh, so that memory is bounded
)

func (a *automaton) reset() {
	a.table, a.states = append(a.table[:0], make([]int32, row)...), append(a.states[:0], state{})
	a.wide, a.known, a.held = map[[2]int32]int32{}, map[string]int32{}, 0
	a.intern(state{before: -1})
}

// match returns the offset in line at which the first match ends, or -1.
// It gives up when ctx ends: building states for one long line can take hours.
func (a *automaton) match(ctx context.Context, line []byte) int {
	at, table := int32(start), a.table
	for i := 0; i < len(line); i++ {
		if b := line[i]; b < utf8.RuneSelf {
			if next := table[at+int32(b)]; next > 0 {
				at = next
				continue
			}
		}
		r, size := utf8.DecodeRune(line[i:])
		if at = a.follow(ctx, at, r); at == matched {
			return i
		} else if at == failed {
			return -1
		}
		i, table = i+size-1, a.table
	}
	if table[at+endOfLine] == unknown {
		next := a.step(a.states[at/row], -1)
		table[at+endOfLine] = next
	}
	if table[at+endOfLine] == matched {
		return len(line)
	}
	return -1
}

func (a *automaton) follow(ctx context.Context, at int32, r rune) int32 {
	var next int32
	if r < utf8.RuneSelf {
		next = a.table[at+r]
	} else {
		next = a.wide[[2]int32{at, r}]
	}
	if next != unknown {
		return next
	} else if ctx.Err() != nil {
		return failed
	}
	from := a.states[at/row]
	if len(a.states) > maxStates || len(a.wide) > maxWide || a.held > maxHeld {
		a.reset()
		at = a.intern(from)
	}
	if next = a.step(from, r); r < utf8.RuneSelf {
		a.table[at+r] = next
	} else {
		a.wide[[2]int32{at, r}] = next
	}
	return next
}

// step works out where a rune, or -1 for the end of the line, leads. A match may begin at any rune.
func (a *automaton) step(from state, r rune) int32 {
	around := syntax.EmptyOpContext(from.before, r)
	visited := make([]bool, len(a.prog.Inst))
	to := state{before: ' '}
	if syntax.IsWordChar(r) {
		to.before = 'a'
	}
	for stack := append(slices.Clone(from.waiting), uint32(a.prog.Start)); len(stack) > 0; {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^around == 0 {
				stack = append(stack, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				to.waiting = append(to.waiting, inst.Out)
			}
		}
	}
	anchored := a.prog.StartCond()&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0
	if r < 0 || anchored && len(to.waiting) == 0 {
		return failed
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.intern(to)
}

func (a *automaton) intern(s state) int32 {
	key := []byte{byte(s.before)}
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	at, ok := a.known[string(key)]
	if !ok {
		at = int32(len(a.table))
		a.known[string(key)], a.held = at, a.held+len(s.waiting)
		a.table, a.states = append(a.table, make([]int32, row)...), append(a.states, s)
	}
	return at
}
