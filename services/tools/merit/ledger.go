// Package merit is the ledger (功德簿): a pure fold over events, and the reports made from it.
package merit

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/services/tools/oracle"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// KeptCasts is how long the history of casts is.
const KeptCasts = 100

// Ledger is the fold's state. Its fields are exported only so that it can be saved as JSON.
type Ledger struct {
	zone *time.Location

	Settings api.FishSettings
	Night    api.Night           // the last reminder
	Folders  map[string]string   // by project
	Sessions map[string]*session // "" has what belongs to no session
	Days     map[string]*day
	Total    tally
	Feats    feats
	Casts    []cast // the latest last
}

type session struct {
	Project  string `json:",omitempty"`
	Model    string `json:",omitempty"` // the last one asked, which the calls that follow count for
	Finished bool   `json:",omitempty"` // its todo list
	Deleted  bool   `json:",omitempty"`
	Work     []work `json:",omitempty"`
}

// work is what a session did with one model on one day.
type work struct {
	Date, Model string
	Tally       tally
}

type day struct {
	Tally tally
	Tools map[string]*toolDay
}

type toolDay struct {
	Tally    tally
	Times    durations
	Failures map[string]map[int]int64 `json:",omitempty"` // by code and exit status
}

type cast struct {
	ID, Session string
	Data        event.OracleCast
	Question    string
}

// News is what an event brought about, for whoever is watching as it happens.
type News struct {
	Cue    event.StrikeCategory // the automatic strike that it calls for, if any
	Earned []api.Achievement
	Night  *api.Night
}

// Types lists the events that Apply needs.
func Types() []string {
	return append(BareTypes(), event.TypeSessionStarted, event.TypeSessionDeleted, event.TypeFishStruck,
		event.TypeOracleCast, event.TypeFishConfigured, event.TypeLedgerCleared)
}

// BareTypes lists those that come often, and whose bodies Apply does not read.
func BareTypes() []string {
	return []string{event.TypeModelReplied, event.TypeModelFailed, event.TypeToolFinished, event.TypeTurnFinished, event.TypeTodoUpdated}
}

// Version tells whether a saved ledger still holds. It changes with the rules,
// and with the zone's offsets, because those decide which day an event is in.
func Version(zone *time.Location) int {
	const rules = 2
	sum := crc32.NewIEEE()
	for season := range 4 * 30 {
		_, offset := time.Date(2020, time.Month(1+3*season), 1, 0, 0, 0, 0, time.UTC).In(zone).Zone()
		fmt.Fprintln(sum, rules, offset)
	}
	return int(sum.Sum32() >> 1)
}

// New returns the ledger of an empty log, with days in the given zone.
func New(zone *time.Location) *Ledger {
	l := &Ledger{zone: zone, Settings: defaultSettings(), Folders: map[string]string{}, Sessions: map[string]*session{}}
	l.clear()
	return l
}

// clear keeps what is known of each session, so that its later work is still placed.
func (l *Ledger) clear() {
	l.Days, l.Total, l.Feats, l.Casts = map[string]*day{}, tally{}, newFeats(), nil
	for _, s := range l.Sessions {
		s.Work = nil
	}
}

// forget drops what came from a deleted session's bodies, as a replay would. Its figures stay.
func (l *Ledger) forget(id string) {
	deleted := l.Sessions[id]
	deleted.Deleted = true
	for i := range l.Casts {
		if l.Casts[i].Session == id {
			l.Casts[i].Question = ""
		}
	}
	for _, s := range l.Sessions {
		if s.Project == deleted.Project && !s.Deleted {
			return
		}
	}
	delete(l.Folders, deleted.Project)
}

// entry returns what m holds for key, which it first makes if need be.
func entry[V any](m map[string]*V, key string) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// Apply takes the next event of the log.
func (l *Ledger) Apply(e event.Event, payload any) News {
	var news News
	var t tally
	at := e.Time.In(l.zone)
	date, s := at.Format(time.DateOnly), entry(l.Sessions, e.Session)
	switch p := payload.(type) {
	case *event.SessionStarted:
		s.Project, s.Deleted = p.Project, false // a folder's manual session starts again under its id
		l.Folders[p.Project] = cmp.Or(p.Body.Cwd, l.Folders[p.Project])
	case *event.SessionDeleted:
		l.forget(e.Session)
	case *event.FishConfigured:
		configure(&l.Settings, p)
	case *event.LedgerCleared:
		l.clear()
	case *event.ModelReplied:
		s.Model, t = p.Model, requestTally(p.Usage, p.CostUSD)
		t[replies], t[modelMS] = 1, p.MS
		news.Night = l.noteWork(at)
	case *event.ModelFailed:
		s.Model, t = cmp.Or(p.Model, s.Model), requestTally(p.Usage, p.CostUSD)
		t[failedRequests] = 1
	case *event.ToolFinished:
		t, news.Cue = l.countCall(date, p)
		news.Night = l.noteWork(at)
	case *event.TurnFinished:
		t[turns], news.Cue = 1, event.StrikeTurn
	case *event.TodoUpdated:
		finished := p.Total > 0 && p.Done == p.Total
		if finished && !s.Finished {
			t[finales], news.Cue = 1, event.StrikeFinale
		}
		s.Finished = finished
	case *event.FishStruck:
		if p.Category.Deliberate() {
			t[strikes] = int64(min(max(p.Times, 0), api.MaxStrikes))
		}
	case *event.OracleCast:
		if oracle.Readable(p.Tosses) {
			t[casts] = 1
			l.Feats.Hexagrams |= 1 << oracle.Pattern(p.Tosses)
			l.Casts = append(l.Casts[max(len(l.Casts)+1-KeptCasts, 0):], cast{e.ID, e.Session, *p, p.Body.Question})
		}
	}
	if t != (tally{}) {
		l.enter(date, s, &t)
		news.Earned = l.award(at)
	}
	return news
}

// enter adds t to the total, the day and the session.
func (l *Ledger) enter(date string, s *session, t *tally) {
	l.Total.add(t)
	entry(l.Days, date).Tally.add(t)
	i := slices.IndexFunc(s.Work, func(w work) bool { return w.Date == date && w.Model == s.Model })
	if i < 0 {
		i, s.Work = len(s.Work), append(s.Work, work{Date: date, Model: s.Model})
	}
	s.Work[i].Tally.add(t)
	if t.merit() > 0 {
		l.Feats.earnedOn(date)
	}
}

// LastCasts reads up to n casts, the latest first.
func (l *Ledger) LastCasts(n int) []api.Cast {
	readings := []api.Cast{}
	for _, c := range slices.Backward(l.Casts[max(len(l.Casts)-n, 0):]) {
		c.Data.Body.Question = c.Question
		readings = append(readings, oracle.Read(c.ID, c.Session, c.Data))
	}
	return readings
}
