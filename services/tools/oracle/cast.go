// Package oracle casts hexagrams with three coins (金钱卦), and reads them.
// Only Toss is random: a reading follows from its tosses and its time.
package oracle

import (
	"crypto/rand"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Toss throws three fair coins six times. A coin shows 2 (its face) or 3 (its back).
func Toss() [][]int {
	var random [6]byte
	_, _ = rand.Read(random[:]) // it never fails
	coins := make([][]int, len(random))
	for i, b := range random {
		coins[i] = []int{2 + int(b&1), 2 + int(b>>1&1), 2 + int(b>>2&1)}
	}
	return coins
}

// Sums adds up each toss.
func Sums(coins [][]int) []int {
	sums := make([]int, len(coins))
	for i, toss := range coins {
		sums[i] = toss[0] + toss[1] + toss[2]
	}
	return sums
}

// Readable reports whether tosses are six sums of three coins. Scripts can append any event.
func Readable(tosses []int) bool {
	return len(tosses) == 6 && slices.Min(tosses) >= 6 && slices.Max(tosses) <= 9
}

// Pattern is a number below 64 that two casts share if their primary hexagram is the same.
func Pattern(tosses []int) int {
	primary, _ := figures(tosses)
	return int(primary)
}

// Read gives the whole reading of a cast whose tosses are Readable.
func Read(id, session string, cast event.OracleCast) api.Cast {
	primary, moving := figures(cast.Tosses)
	reading := api.Cast{
		ID: id, At: cast.At, Session: session, Tosses: cast.Tosses, Coins: cast.Coins,
		Question: cast.Body.Question, QuestionLength: utf8.RuneCountInString(cast.Body.Question),
		Primary: book()[primary].Hexagram, Moving: moving.positions(), Nuclear: book()[primary.nuclear()].Hexagram,
		TiYong: tiYong(primary, moving), Texts: texts(primary, moving), Calendar: calendarAt(cast.At),
	}
	if moving != 0 {
		reading.Changed = new(book()[primary^moving].Hexagram)
	}
	reading.Najia = najia(primary, moving, reading.Calendar)
	return reading
}

// relations go by the steps from 体's element to 用's.
var relations = [5]struct {
	name    string
	meaning api.Phrase
}{
	{"比和", api.Phrase{ZH: "吉：你与此事同气，顺手。", EN: "Good: you and the task are of one kind."}},
	{"体生用", api.Phrase{ZH: "耗：此事要你不断投入。", EN: "Draining: the task feeds on you."}},
	{"体克用", api.Phrase{ZH: "小吉：拿得下，但要费些力。", EN: "Fairly good: you will master it, with effort."}},
	{"用克体", api.Phrase{ZH: "不利：此事占着上风，留好退路。", EN: "Adverse: the task has the upper hand, so keep a way back."}},
	{"用生体", api.Phrase{ZH: "大吉：此事反过来成全你。", EN: "Best: the task works in your favour."}},
}

// tiYong takes the trigram with fewer moving lines as 体, and the lower on a tie.
func tiYong(primary, moving figure) api.TiYong {
	side, ti, yong := "lower", primary.lower(), primary.upper()
	if bits.OnesCount8(uint8(moving.upper())) < bits.OnesCount8(uint8(moving.lower())) {
		side, ti, yong = "upper", yong, ti
	}
	relation := relations[ti.element().stepsTo(yong.element())]
	return api.TiYong{Side: side, Ti: ti.describe(), Yong: yong.describe(), Relation: relation.name, Meaning: relation.meaning}
}

// texts follows Zhu Xi's rule (易学启蒙, 考变占), which goes by the number of moving lines.
func texts(primary, moving figure) []api.Passage {
	from, to := book()[primary].passages, book()[primary^moving].passages
	moved, still := moving.positions(), (^moving).positions()
	switch len(moved) {
	case 0:
		return []api.Passage{from[judgment]}
	case 1:
		return []api.Passage{from[moved[0]]}
	case 2:
		return []api.Passage{from[moved[1]], from[moved[0]]}
	case 3:
		if moving.has(1) {
			return []api.Passage{from[judgment], to[judgment]}
		}
		return []api.Passage{to[judgment], from[judgment]}
	case 4:
		return []api.Passage{to[still[0]], to[still[1]]}
	case 5:
		return []api.Passage{to[still[0]]}
	}
	if len(from) > allMoving { // only 乾 and 坤
		return []api.Passage{from[allMoving]}
	}
	return []api.Passage{to[judgment]}
}
