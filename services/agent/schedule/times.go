package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/robfig/cron/v3"
)

const (
	maxLine   = 500
	everyHour = 1<<24 - 1
	day       = 24 * time.Hour
)

// Times is when a schedule is due. The library is shown only zones whose clocks never change:
// at a change it would skip a time, give one twice, or where midnight is skipped miss the whole day.
type Times struct {
	cron cron.Schedule
	zone *time.Location
}

// Parse reads a cron line in a zone, or with none in the machine's.
func Parse(line, zone string) (Times, error) {
	t := Times{zone: time.Local}
	if len(line) > maxLine {
		return t, fmt.Errorf("the cron line is over %d characters", maxLine)
	}
	if zone != "" {
		var err error
		if t.zone, err = time.LoadLocation(zone); err != nil {
			return t, fmt.Errorf("the time zone %.80q is unknown; use a name such as Asia/Shanghai or UTC", zone)
		}
	}
	if err := t.parse(strings.ToLower(strings.Join(strings.Fields(line), " "))); err != nil {
		return t, fmt.Errorf(`the cron line %q: %w; write "minute hour day month weekday", with Sunday as 0, or such as @daily or "@every 10m"`, line, err)
	}
	return t, nil
}

func (t *Times) parse(line string) (err error) {
	if strings.Contains(line, "tz=") {
		return errors.New("the time zone is given apart from it")
	}
	if t.cron, err = cron.ParseStandard(line); err != nil {
		return err
	}
	spec, fields := t.cron.(*cron.SpecSchedule)
	leapYear := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	switch every, _ := time.ParseDuration(strings.TrimPrefix(line, "@every ")); {
	case !fields && every < time.Second:
		return errors.New("the shortest interval is 1s")
	case strings.Contains(line, "*-") || strings.Contains(line, "?-"): // the library would drop its end
		return errors.New("a range starts with a number or a name")
	case fields && (spec.Minute == 0 || spec.Hour == 0 || spec.Next(leapYear).IsZero()):
		return errors.New("that time never comes")
	}
	return nil
}

func (t Times) isInterval() bool {
	_, is := t.cron.(cron.ConstantDelaySchedule)
	return is
}

// Next returns the first time after the given one, or zero if there is none within five years.
func (t Times) Next(after time.Time) time.Time {
	switch {
	case t.isInterval():
		return t.cron.Next(after).In(t.zone)
	case t.cron.(*cron.SpecSchedule).Hour&everyHour == everyHour:
		return t.nextShown(after)
	}
	return t.nextReached(after)
}

// nextShown follows the real hours: the line is due whenever the clocks show one of its times.
func (t Times) nextShown(after time.Time) time.Time {
	for from := after.Truncate(time.Second).Add(time.Second).In(t.zone); ; {
		at := t.cron.Next(from.Add(-time.Second).In(time.FixedZone(from.Zone())))
		_, change := from.ZoneBounds()
		if at.Before(change) || !change.After(from) {
			return at.In(t.zone)
		}
		from = change
	}
}

// nextReached is for a line that names its hours: each of its times is due once.
func (t Times) nextReached(after time.Time) time.Time {
	for wall := t.wall(after); ; {
		if wall = t.cron.Next(wall); wall.IsZero() {
			return wall
		}
		if at := t.reaches(wall); at.After(after) {
			return at.In(t.zone)
		}
	}
}

// wall is what the zone's clocks show at an instant, as a time in UTC.
func (t Times) wall(at time.Time) time.Time { return at.UTC().Add(t.offset(at)) }

func (t Times) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// reaches is the instant at which the zone's clocks first show wall, or jump over it.
func (t Times) reaches(wall time.Time) time.Time {
	earlier, later := wall.Add(-t.offset(wall.Add(-day))), wall.Add(-t.offset(wall.Add(day)))
	for _, at := range []time.Time{earlier, later} {
		if t.wall(at).Equal(wall) {
			return at
		}
	}
	jump, _ := earlier.In(t.zone).ZoneBounds()
	return jump
}
