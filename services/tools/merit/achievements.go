package merit

import (
	"math/bits"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// feats is what depends on the order of events, which no tally keeps.
type feats struct {
	Combo, BestCombo int64
	Slump, Comeback  int64  // the present run of failures, and the longest that a success ended
	Streak           int64  // days in a row with merit
	LastDate         string // of the streak
	NightWork        int64
	Tools            map[string]bool // that have succeeded
	Hexagrams        uint64          // a bit for each that has been the primary
	Earned           map[string]time.Time
}

func newFeats() feats { return feats{Tools: map[string]bool{}, Earned: map[string]time.Time{}} }

func (f *feats) succeeded(tool string) {
	f.Combo++
	f.BestCombo, f.Comeback, f.Slump = max(f.BestCombo, f.Combo), max(f.Comeback, f.Slump), 0
	f.Tools[tool] = true
}

func (f *feats) failed() { f.Combo, f.Slump = 0, f.Slump+1 }

func (f *feats) earnedOn(date string) {
	if date <= f.LastDate {
		return
	}
	f.Streak, f.LastDate = f.streakOn(date)+1, date
}

// streakOn is the streak that can still go on at the date.
func (f *feats) streakOn(date string) int64 {
	if f.LastDate < addDays(date, -1) {
		return 0
	}
	return f.Streak
}

// achievement is earned for good once its measure reaches its goal.
type achievement struct {
	id         string
	name, rule api.Phrase
	goal       int64
	measure    func(l *Ledger) int64
}

var achievements = [...]achievement{
	{"first-knock", api.Phrase{ZH: "初叩山门", EN: "First Knock"}, api.Phrase{ZH: "攒下第一分功德", EN: "Earn your first merit"},
		1, func(l *Ledger) int64 { return l.Total.merit() }},
	{"beads", api.Phrase{ZH: "百八念珠", EN: "A String of Beads"}, api.Phrase{ZH: "累计 108 功德", EN: "Earn 108 merit"},
		108, func(l *Ledger) int64 { return l.Total.merit() }},
	{"boundless", api.Phrase{ZH: "功德无量", EN: "Boundless Merit"}, api.Phrase{ZH: "累计 10,000 功德", EN: "Earn 10,000 merit"},
		10_000, func(l *Ledger) int64 { return l.Total.merit() }},
	{"one-breath", api.Phrase{ZH: "一气呵成", EN: "In One Breath"}, api.Phrase{ZH: "连续 50 次调用成功", EN: "Reach a combo of 50"},
		50, func(l *Ledger) int64 { return l.Feats.BestCombo }},
	{"comeback", api.Phrase{ZH: "否极泰来", EN: "The Tide Turns"}, api.Phrase{ZH: "连败 3 次之后成功", EN: "Succeed after 3 failures in a row"},
		3, func(l *Ledger) int64 { return l.Feats.Comeback }},
	{"ordeals", api.Phrase{ZH: "八十一难", EN: "Eighty-One Ordeals"}, api.Phrase{ZH: "渡劫 81 次", EN: "Come through 81 tribulations"},
		81, func(l *Ledger) int64 { return l.Total[tribulations] }},
	{"many-hands", api.Phrase{ZH: "三头六臂", EN: "Six Arms"}, api.Phrase{ZH: "用 6 种工具各成功一次", EN: "Succeed with 6 different tools"},
		6, func(l *Ledger) int64 { return int64(len(l.Feats.Tools)) }},
	{"all-done", api.Phrase{ZH: "功德圆满", EN: "Nothing Left to Do"}, api.Phrase{ZH: "做完一整张待办清单", EN: "Finish a whole todo list"},
		1, func(l *Ledger) int64 { return l.Total[finales] }},
	{"retreat", api.Phrase{ZH: "七日精进", EN: "Seven-Day Retreat"}, api.Phrase{ZH: "连续 7 天都有功德", EN: "Earn merit 7 days in a row"},
		7, func(l *Ledger) int64 { return l.Feats.Streak }},
	{"night-bell", api.Phrase{ZH: "夜半钟声", EN: "The Midnight Bell"}, api.Phrase{ZH: "在 23:00 到 05:00 之间干活", EN: "Work between 23:00 and 05:00"},
		1, func(l *Ledger) int64 { return l.Feats.NightWork }},
	{"thrift", api.Phrase{ZH: "惜字如金", EN: "Waste No Word"}, api.Phrase{ZH: "从缓存读取 100 万 token", EN: "Read 1,000,000 tokens from the cache"},
		1_000_000, func(l *Ledger) int64 { return l.Total[cachedTokens] }},
	{"well-read", api.Phrase{ZH: "韦编三绝", EN: "A Well-Worn Book"}, api.Phrase{ZH: "摇出 16 个不同的本卦", EN: "Cast 16 different primary hexagrams"},
		16, func(l *Ledger) int64 { return int64(bits.OnesCount64(l.Feats.Hexagrams)) }},
}

// award returns the achievements that have just been reached.
func (l *Ledger) award(at time.Time) []api.Achievement {
	var earned []api.Achievement
	for i := range achievements {
		if a := &achievements[i]; a.measure(l) >= a.goal && l.Feats.Earned[a.id].IsZero() {
			l.Feats.Earned[a.id] = at
			earned = append(earned, l.describe(a))
		}
	}
	return earned
}

func (l *Ledger) describe(a *achievement) api.Achievement {
	described := api.Achievement{ID: a.id, Name: a.name, Rule: a.rule, Goal: a.goal, Progress: a.goal, Earned: l.Feats.Earned[a.id]}
	if described.Earned.IsZero() {
		described.Progress = a.measure(l)
	}
	return described
}
