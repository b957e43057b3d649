package merit

import (
	"cmp"
	"math"

	"github.com/muyu-harness/muyu/shared/event"
)

// countCall enters a result under its tool, and returns what it adds to the other totals.
func (l *Ledger) countCall(date string, p *event.ToolFinished) (t tally, cue event.StrikeCategory) {
	d := entry(l.Days, date)
	if d.Tools == nil {
		d.Tools = map[string]*toolDay{}
	}
	tool, exit := entry(d.Tools, p.Tool), 0
	if p.Exit != nil {
		exit = *p.Exit
	}
	switch {
	case p.Outcome == event.OK && exit == 0:
		t[successes], cue = 1, event.StrikeToolOK
		l.Feats.succeeded(p.Tool)
	case p.Outcome == event.OK || p.Outcome == event.Failed:
		t[tribulations], cue = 1, event.StrikeToolFail
		l.Feats.failed()
		tool.countFailure(p.Code, exit)
	case p.Outcome == event.Denied:
		t[denied] = 1
	case p.Outcome == event.Cancelled:
		t[cancelled] = 1
	default:
		t[unknown] = 1
	}
	if cue != "" {
		t[toolMicros] = int64(math.Round(min(max(p.MS*1000, 0), longestMicros)))
		tool.Times = tool.Times.with(t[toolMicros])
	}
	tool.Tally.add(&t)
	return t, cue
}

func (d *toolDay) countFailure(code string, exit int) {
	if exit != 0 {
		code = cmp.Or(code, "exit")
	}
	code = cmp.Or(code, "failed")
	if d.Failures == nil {
		d.Failures = map[string]map[int]int64{}
	}
	if d.Failures[code] == nil {
		d.Failures[code] = map[int]int64{}
	}
	d.Failures[code][exit]++
}
