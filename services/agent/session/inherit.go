package session

import "github.com/muyu-harness/muyu/shared/event"

// inherit replays another session's events for the history that they made. At
// the end, whatever they left open is closed, so that none of it runs here.
func (s *State) inherit(p *event.HistoryInherited) {
	own, steps := *s.Start, s.steps
	for _, e := range p.Body.Events {
		// An imported file may hold anything.
		if payload, err := e.Payload(); err == nil && e.Type != event.TypeSessionDeleted && e.Type != event.TypePresetChanged {
			s.apply(payload)
		}
	}
	s.Start, s.steps, s.RulesSeq = &own, steps, 0
	if !p.Last {
		s.paused = true
		return
	}
	if s.turn != nil {
		s.closeCalls()
		s.last = event.TurnFinished{Outcome: event.TurnStopped}
		if s.turn.answered {
			s.last.Outcome = event.TurnDone
		}
	}
	s.turn, s.queue, s.direct, s.resumed, s.seen = nil, nil, nil, nil, map[string]bool{}
	s.paused, s.held, s.again, s.plan = false, false, false, ""
}
