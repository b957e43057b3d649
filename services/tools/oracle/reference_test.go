package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/muyu-harness/muyu/shared/api"
)

// reference reads a table that is kept beside the repository.
func reference(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../../shared/oracle", name))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/oracle/%s is not beside the repository", name)
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}

// rows returns a table's rows, which must number want, split into cells.
func rows(t *testing.T, name string, want int) [][]string {
	t.Helper()
	var all [][]string
	for line := range strings.Lines(string(reference(t, name))) {
		all = append(all, strings.Fields(line))
	}
	if len(all)-1 != want {
		t.Fatalf("%s has %d rows, want %d", name, len(all)-1, want)
	}
	return all[1:]
}

func agree(t *testing.T, want []string, got ...any) {
	t.Helper()
	if cells := strings.Fields(fmt.Sprintln(got...)); !slices.Equal(cells, want) {
		t.Errorf("got  %v\nwant %v", cells, want)
	}
}

func TestEveryCastAgreesWithTheReference(t *testing.T) {
	for _, row := range rows(t, "casts.tsv", 4096) {
		c := read(t, row[0], noon)
		changed, moving := "-", "-"
		if c.Changed != nil {
			changed, moving = strconv.Itoa(c.Changed.Number), strings.ReplaceAll(strings.Trim(fmt.Sprint(c.Moving), "[]"), " ", ",")
		}
		agree(t, row[1:], c.Primary.Number, changed, c.Nuclear.Number, moving, c.TiYong.Side, c.TiYong.Relation, cite(c.Texts))
	}
}

func TestNajiaAgreesWithTheReference(t *testing.T) {
	for _, row := range rows(t, "najia.tsv", 64) {
		c := read(t, strings.NewReplacer("1", "7", "0", "8").Replace(row[2]), noon)
		var ganzhi, relations string
		for _, line := range c.Najia.Lines {
			ganzhi, relations = ganzhi+" "+line.Ganzhi, relations+" "+line.Relation
		}
		n := c.Najia
		agree(t, row, c.Primary.Number, c.Primary.FullName, row[2], n.Palace, n.Element, n.Stage, n.Shi, n.Ying, ganzhi, relations)
	}
}

func leapFlag(c *api.Calendar) int {
	if c.Leap {
		return 1
	}
	return 0
}

func TestPillarsAgreeWithTheReference(t *testing.T) {
	for _, row := range rows(t, "ganzhi.tsv", 200) {
		c := read(t, "777777", row[0]).Calendar
		agree(t, row, row[0], c.LunarYear, c.LunarMonth, leapFlag(c), c.LunarDay, c.Year, c.Month, c.Day, c.Hour, c.Xunkong)
	}
}

func TestLunarMonthsAgreeWithTheReference(t *testing.T) {
	var differing []string
	for _, row := range rows(t, "lunar-months.tsv", 2486) {
		first, err := time.Parse(time.DateOnly, row[0])
		days, _ := strconv.Atoi(row[4])
		if err != nil {
			t.Fatal(err)
		}
		for _, day := range []int{1, days} {
			date := first.AddDate(0, 0, day-1)
			if date.Year() > 2100 {
				continue
			}
			c := calendarAt(date)
			if fmt.Sprint(c.LunarYear, c.LunarMonth, leapFlag(c), c.LunarDay) != fmt.Sprint(strings.Join(row[1:4], " "), " ", day) {
				differing = append(differing, date.Format(time.DateOnly))
			}
		}
	}
	// The new moon that opens the ninth month of 2057 falls within a minute of midnight.
	agree(t, []string{"2057-09-28", "2057-10-27"}, strings.Join(differing, " "))
}

func TestClassicAgreesWithTheReference(t *testing.T) {
	type text struct{ Label, Text string }
	var want []struct {
		Number                                              int
		Name, Pinyin, Symbol, Lower, Upper, Judgment, Image string
		FullName                                            string `json:"full_name"`
		Lines                                               []int
		LineTexts                                           []text `json:"line_texts"`
		AllMoving                                           *text  `json:"all_moving"`
	}
	if err := json.Unmarshal(reference(t, "zhouyi.json"), &want); err != nil || len(want) != 64 {
		t.Fatal(len(want), err)
	}
	// The classic has no punctuation, so each edition adds its own.
	words := func(parts ...any) string {
		return strings.Join(strings.FieldsFunc(fmt.Sprintln(parts...), unicode.IsPunct), "")
	}
	for _, c := range book() {
		w := want[c.Number-1]
		got := words(c.Number, c.Name, c.FullName, c.Pinyin, c.Symbol, c.Lines, c.Lower.Name, c.Upper.Name, c.Judgment, c.Image)
		for _, p := range c.passages[1:] {
			got += words(p.Label, p.Text)
		}
		if w.AllMoving != nil {
			w.LineTexts = append(w.LineTexts, *w.AllMoving)
		}
		expected := words(w.Number, w.Name, w.FullName, w.Pinyin, w.Symbol, w.Lines, w.Lower, w.Upper, w.Judgment, w.Image)
		for _, p := range w.LineTexts {
			expected += words(w.Name+p.Label, p.Text)
		}
		if got != expected {
			t.Errorf("got\n%swant\n%s", got, expected)
		}
	}
}
