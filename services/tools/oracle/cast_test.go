package oracle

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const noon = "2000-01-01T12:00:00+08:00" // a 戊午 day

func read(t testing.TB, lines, at string) api.Cast {
	t.Helper()
	var cast event.OracleCast
	if err := cast.At.UnmarshalText([]byte(at)); err != nil {
		t.Fatal(err)
	}
	for _, digit := range lines {
		cast.Tosses = append(cast.Tosses, int(digit-'0'))
	}
	return Read("id", "", cast)
}

// cite writes passages as "3.5", with J for a judgment and U for 用九 or 用六.
func cite(texts []api.Passage) string {
	var cited []string
	for _, p := range texts {
		cited = append(cited, fmt.Sprintf("%d.%c", p.Hexagram, "J123456U"[p.Line]))
	}
	return strings.Join(cited, ",")
}

func TestTextsGoByTheNumberOfMovingLines(t *testing.T) {
	for lines, want := range map[string]string{
		"777777": "1.J", "777797": "1.5", "977797": "1.5,1.1", "999777": "1.J,12.J", "777999": "11.J,1.J",
		"999977": "20.5,20.6", "999997": "23.6", "999999": "1.U", "666666": "2.U", "969696": "64.J",
	} {
		if got := cite(read(t, lines, noon).Texts); got != want {
			t.Errorf("%s: read %s, want %s", lines, got, want)
		}
	}
}

func TestAReadingIsDrawnFromTheTopLineDown(t *testing.T) {
	const want = `本卦 Primary  ䷂  3 水雷屯  zhūn, Hard Sprouting
变卦 Changed  ䷒ 19 地泽临  lín, Drawing Near
互卦 Nuclear  ䷖ 23 山地剥  bō, Crumbling

  朱雀 兄弟戊子水  ━━━━   ━━━━        ━━━━   ━━━━
  青龙 官鬼戊戌土  ━━━━━━━━━━━ o 应   ━━━━   ━━━━  兄弟癸亥水
  玄武 父母戊申金  ━━━━   ━━━━        ━━━━   ━━━━
  白虎 官鬼庚辰土  ━━━━   ━━━━        ━━━━   ━━━━
  螣蛇 子孙庚寅木  ━━━━   ━━━━ x 世   ━━━━━━━━━━━  子孙丁卯木
  勾陈 兄弟庚子水  ━━━━━━━━━━━        ━━━━━━━━━━━
  坎宫水·二世

屯·九五：屯其膏。小贞吉，大贞凶。
屯·六二：屯如邅如，乘马班如，匪寇婚媾。女子贞不字，十年乃字。
体震木，用坎水，用生体。
`
	got := Draw(read(t, "768898", noon))
	if !strings.HasPrefix(got, want) || !strings.Contains(got, "农历己卯年冬月廿五  己卯年 丙子月 戊午日 戊午时  旬空子丑") {
		t.Errorf("drew\n%s", got)
	}
}

func TestCalendar(t *testing.T) {
	for at, want := range map[string]string{
		"2024-02-04T16:20:00+08:00": "癸卯年腊月廿五 癸卯 乙丑 戊戌 庚申", // 立春 is at 16:27
		"2024-02-04T16:30:00+08:00": "癸卯年腊月廿五 甲辰 丙寅 戊戌 庚申",
		"2024-02-04T03:30:00-05:00": "癸卯年腊月廿五 甲辰 丙寅 戊戌 甲寅", // the same instant
		"2024-02-04T23:00:00+08:00": "癸卯年腊月廿五 甲辰 丙寅 己亥 甲子",
		"2023-03-22T12:00:00+08:00": "癸卯年闰二月初一 癸卯 乙卯 己卯 庚午",
	} {
		c := read(t, "777777", at).Calendar
		agree(t, strings.Fields(want), c.Lunar, c.Year, c.Month, c.Day, c.Hour)
	}
	for at, known := range map[string]bool{
		"0001-01-01T00:00:00Z": false, "1900-01-30T23:59:59Z": false, "1900-01-31T00:00:00+14:00": true,
		"2100-12-31T23:59:59-12:00": true, "2101-01-01T00:00:00Z": false,
	} {
		c := read(t, "777777", at)
		if (c.Calendar != nil) != known || (c.Najia.Lines[0].Spirit != "") != known || c.Primary.Number != 1 {
			t.Errorf("%s: calendar %+v, spirit %q", at, c.Calendar, c.Najia.Lines[0].Spirit)
		}
	}
}

func TestEachHexagramHasWordsOfItsOwn(t *testing.T) {
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	seen := map[string]int{}
	for f, c := range book() {
		if c.Number == 0 || len(c.passages) < 7 || strings.ContainsFunc(c.English, isHan) {
			t.Fatalf("figure %06b: the data files are out of step: %+v", f, c)
		}
		for _, p := range []api.Phrase{c.Reading, c.Do, c.Dont} {
			if !strings.ContainsFunc(p.ZH, isHan) || p.EN == "" || strings.ContainsFunc(p.EN, isHan) {
				t.Errorf("%s: %+v is not in both languages", c.Name, p)
			}
			for _, clause := range append(strings.Split(p.ZH, "；"), strings.Split(p.EN, "; ")...) {
				if other, ok := seen[clause]; ok {
					t.Errorf("hexagrams %d and %d both say %q", other, c.Number, clause)
				}
				seen[clause] = c.Number
			}
		}
	}
}

// The coins are really random, so each bound is seven standard deviations:
// fair ones fail less than once in a billion runs.
func TestOddsAreFair(t *testing.T) {
	const casts = 100_000
	var sums [6][10]int
	var primaries, movings [64]int
	for range casts {
		tosses := Sums(Toss())
		for line, sum := range tosses {
			sums[line][sum]++
		}
		primary, moving := figures(tosses)
		primaries[primary]++
		movings[moving]++
	}
	near := func(what string, got int, chance float64) {
		if want := casts * chance; math.Abs(float64(got)-want) > 7*math.Sqrt(want*(1-chance)) {
			t.Errorf("%s came %d times, want about %.0f", what, got, want)
		}
	}
	for line := range sums {
		for sum, eighths := range map[int]float64{6: 1, 7: 3, 8: 3, 9: 1} {
			near(fmt.Sprintf("a %d in line %d", sum, line+1), sums[line][sum], eighths/8)
		}
	}
	for f, count := range primaries {
		near(book()[f].Name, count, 1.0/64)
	}
	near("a cast with no moving line", movings[0], math.Pow(0.75, 6))
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		Read("id", "", event.OracleCast{Tosses: Sums(Toss()), At: time.Now()})
	}
}
