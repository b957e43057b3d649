package merit

import (
	"cmp"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// listedFailures is how many kinds of failure a report names.
const listedFailures = 10

// Merit returns today's merit and the total.
func (l *Ledger) Merit(now time.Time) (today, total int64) {
	return l.on(l.date(now)).merit(), l.Total.merit()
}

func (l *Ledger) date(now time.Time) string { return now.In(l.zone).Format(time.DateOnly) }

func (l *Ledger) on(date string) *tally {
	if d := l.Days[date]; d != nil {
		return &d.Tally
	}
	return &tally{}
}

// Summary is the ledger at a glance.
func (l *Ledger) Summary(now time.Time) api.LedgerSummary {
	today := l.date(now)
	standing := api.Standing{
		Date: today, Today: l.on(today).figures(),
		Combo: l.Feats.Combo, BestCombo: l.Feats.BestCombo, Streak: l.Feats.streakOn(today),
	}
	for i := range achievements {
		standing.Achievements = append(standing.Achievements, l.describe(&achievements[i]))
	}
	return api.LedgerSummary{Figures: l.Total.figures(), Standing: standing}
}

// Report answers a request. Nothing in the result points into the ledger.
func (l *Ledger) Report(req api.LedgerRequest, now time.Time) (api.LedgerReport, error) {
	summary := l.Summary(now)
	days, err := parseSpan(req, summary.Date)
	if err != nil {
		return api.LedgerReport{}, err
	}
	report := api.LedgerReport{
		Since: days.since, Until: days.until, By: cmp.Or(req.By, api.ByDay), Total: summary.Figures, Standing: summary.Standing,
		Tools: l.toolRows(days), Failures: l.failures(days),
	}
	var sum tally
	for date, d := range l.Days {
		if days.has(date) {
			sum.add(&d.Tally)
		}
	}
	report.Figures, report.Rows = sum.figures(), report.Tools
	if report.By != api.ByTool {
		report.Rows = l.workRows(days, report.By)
	}
	if req.Limit > 0 {
		report.Rows = report.Rows[:min(req.Limit, len(report.Rows))]
	}
	return report, nil
}

// group is a row while it is being added up.
type group struct {
	key, folder string
	tally       tally
	times       []durations
}

func (l *Ledger) workRows(days span, by api.Grouping) []api.LedgerRow {
	groups := map[string]*group{}
	for id, s := range l.Sessions {
		for i := range s.Work {
			w := &s.Work[i]
			if !days.has(w.Date) {
				continue
			}
			key, folder := w.Date, ""
			switch by {
			case api.ByProject:
				key, folder = s.Project, l.Folders[s.Project]
			case api.BySession:
				key, folder = id, l.Folders[s.Project]
			case api.ByModel:
				key = w.Model
			}
			g := entry(groups, key)
			g.folder = folder
			g.tally.add(&w.Tally)
		}
	}
	if by == api.ByDay {
		return rows(groups, func(a, b *group) int { return cmp.Compare(b.key, a.key) })
	}
	return rows(groups, busiestFirst)
}

func (l *Ledger) toolRows(days span) []api.LedgerRow {
	groups := map[string]*group{}
	l.eachTool(days, func(name string, tool *toolDay) {
		g := entry(groups, name)
		g.tally.add(&tool.Tally)
		g.times = append(g.times, tool.Times)
	})
	return rows(groups, busiestFirst)
}

func (l *Ledger) eachTool(days span, visit func(name string, tool *toolDay)) {
	for date, d := range l.Days {
		if days.has(date) {
			for name, tool := range d.Tools {
				visit(name, tool)
			}
		}
	}
}

func busiestFirst(a, b *group) int {
	return cmp.Or(cmp.Compare(b.tally.calls(), a.tally.calls()), cmp.Compare(a.key, b.key))
}

func rows(groups map[string]*group, order func(a, b *group) int) []api.LedgerRow {
	sorted := make([]*group, 0, len(groups))
	for key, g := range groups {
		g.key, sorted = key, append(sorted, g)
	}
	slices.SortFunc(sorted, order)
	all := make([]api.LedgerRow, len(sorted))
	for i, g := range sorted {
		all[i] = api.LedgerRow{Key: g.key, Folder: g.folder, Figures: g.tally.figures()}
		if g.times != nil {
			all[i].P50MS, all[i].P95MS = percentiles(g.times)
		}
	}
	return all
}

func (l *Ledger) failures(days span) []api.FailureCount {
	counts := map[api.FailureCount]int64{}
	l.eachTool(days, func(name string, tool *toolDay) {
		for code, exits := range tool.Failures {
			for exit, n := range exits {
				counts[api.FailureCount{Tool: name, Code: code, Exit: exit}] += n
			}
		}
	})
	all := []api.FailureCount{}
	for kind, n := range counts {
		kind.Count = n
		all = append(all, kind)
	}
	slices.SortFunc(all, func(a, b api.FailureCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Exit, b.Exit))
	})
	return all[:min(listedFailures, len(all))]
}
