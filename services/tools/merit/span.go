package merit

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// span is a range of dates, both included. An empty end is open.
type span struct{ since, until string }

func (s span) has(date string) bool { return date >= s.since && (s.until == "" || date <= s.until) }

func parseSpan(req api.LedgerRequest, today string) (span, error) {
	since, badSince := parseDate("since", req.Since, today)
	until, badUntil := parseDate("until", req.Until, today)
	if err := cmp.Or(badSince, badUntil); err != nil {
		return span{}, err
	}
	if until != "" && since > until {
		return span{}, api.Errorf(api.Invalid, `"since" (%s) is after "until" (%s)`, since, until)
	}
	return span{since, until}, nil
}

func parseDate(field, text, today string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "":
		return "", nil
	case "today":
		return today, nil
	case "yesterday":
		return addDays(today, -1), nil
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil && days > 0 {
			return addDays(today, 1-int(days)), nil
		}
	}
	date, err := time.Parse("2006-1-2", strings.ReplaceAll(text, "/", "-"))
	if err != nil {
		return "", api.Errorf(api.Invalid, `%q must be a day: a date such as 2026-01-31, today, yesterday, or 7d for the last seven`, field)
	}
	return date.Format(time.DateOnly), nil
}

// addDays takes a date that this package wrote.
func addDays(date string, days int) string {
	t, _ := time.Parse(time.DateOnly, date)
	return t.AddDate(0, 0, days).Format(time.DateOnly)
}
