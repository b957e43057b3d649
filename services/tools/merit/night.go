package merit

import (
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// noteWork returns a reminder for the first work of a night, which lasts from 23:00 to 05:00.
func (l *Ledger) noteWork(at time.Time) *api.Night {
	began := at
	if hour := at.Hour(); hour < 5 {
		began = time.Date(at.Year(), at.Month(), at.Day()-1, 0, 0, 0, 0, time.UTC)
	} else if hour < 23 {
		return nil
	}
	l.Feats.NightWork++
	night := began.Format(time.DateOnly)
	if night == l.Night.Night || !l.Settings.Enabled || !l.Settings.NightGuard {
		return nil
	}
	l.Night = api.Night{Night: night, Time: at}
	return new(l.Night)
}
