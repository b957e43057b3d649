package api

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// The oracle's operations.
var (
	CastOracle = declare[CastRequest, Cast](Spec{
		Name: "oracle.cast", Scope: Owner, Owner: "tools", Route: "POST " + FishRoutes + "/oracle",
		Doc: "Cast a hexagram, for 1 merit. Without `coins` or `lines`, Muyu tosses the coins.",
	})
	ListCasts = declare[None, CastList](Spec{
		Name: "oracle.list", Scope: Read, Owner: "tools", Route: "GET " + FishRoutes + "/casts",
		Doc: "The last 100 casts, the latest first.",
	})
)

// MaxQuestion is the most characters that a question has.
const MaxQuestion = 200

// CastRequest asks the oracle. Tosses go from the bottom line up.
type CastRequest struct {
	Question string  `json:"question,omitempty"`
	Coins    [][]int `json:"coins,omitempty"` // six tosses of three coins: 2 is the inscribed face, 3 the back
	Lines    string  `json:"lines,omitempty"` // or their six sums, such as "768898"
	At       string  `json:"at,omitempty"`    // RFC 3339; now by default
}

// Validate checks the question, the tosses and the time.
func (r CastRequest) Validate() error {
	badToss := func(toss []int) bool { return len(toss) != 3 || slices.Min(toss) < 2 || slices.Max(toss) > 3 }
	switch {
	case r.Coins != nil && r.Lines != "":
		return errors.New(`give "coins" or "lines", not both`)
	case r.Coins != nil && (len(r.Coins) != 6 || slices.ContainsFunc(r.Coins, badToss)):
		return errors.New(`"coins" must be six tosses of three coins, each 2 (face) or 3 (back), as in [[2,3,2],…]`)
	case r.Lines != "" && (len(r.Lines) != 6 || strings.Trim(r.Lines, "6789") != ""):
		return errors.New(`"lines" must be six digits from 6 to 9, the bottom line first, as in 768898`)
	}
	// UnmarshalText alone lets through offsets that cannot be written again.
	var at time.Time
	if r.At != "" {
		err := at.UnmarshalText([]byte(r.At))
		if _, unwritable := at.MarshalText(); err != nil || unwritable != nil {
			return errors.New(`"at" must be an RFC 3339 time with its offset, as in 2026-02-04T09:30:00+08:00`)
		}
	}
	return checkLength("question", r.Question, MaxQuestion)
}

// CastList is a history of casts.
type CastList struct {
	Casts []Cast `json:"casts"`
}

// Cast is a whole reading. Lines are numbered from 1, and listed from the bottom.
type Cast struct {
	ID             string    `json:"id"`
	At             time.Time `json:"at"`
	Session        string    `json:"session,omitempty"` // set if `muyu_oracle` made the cast
	Question       string    `json:"question"`
	QuestionLength int       `json:"question_length"`
	Tosses         []int     `json:"tosses"`
	Coins          [][]int   `json:"coins,omitempty"`
	Primary        Hexagram  `json:"primary"`
	Moving         []int     `json:"moving"`
	Changed        *Hexagram `json:"changed"` // null if no line moves
	Nuclear        Hexagram  `json:"nuclear"`
	TiYong         TiYong    `json:"ti_yong"`
	Texts          []Passage `json:"texts"` // by Zhu Xi's rule, the leading one first
	Najia          Najia     `json:"najia"`
	Calendar       *Calendar `json:"calendar"` // null outside 1900-01-31 to 2100-12-31
}

// Phrase is the same thing said in both languages.
type Phrase struct {
	ZH string `json:"zh"`
	EN string `json:"en"`
}

// Hexagram has the classic's words, and Muyu's own.
type Hexagram struct {
	Number   int     `json:"number"`
	Name     string  `json:"name"`
	FullName string  `json:"full_name"`
	Pinyin   string  `json:"pinyin"`
	English  string  `json:"english"`
	Symbol   string  `json:"symbol"`
	Lines    []int   `json:"lines"` // 1 is yang
	Lower    Trigram `json:"lower"`
	Upper    Trigram `json:"upper"`
	Judgment string  `json:"judgment"`
	Image    string  `json:"image"`
	Reading  Phrase  `json:"reading"`
	Do       Phrase  `json:"do"`
	Dont     Phrase  `json:"dont"`
}

// Trigram is half of a hexagram.
type Trigram struct {
	Name    string `json:"name"`
	Nature  string `json:"nature"`
	Element string `json:"element"`
}

// TiYong sets the asker's trigram (体) against the matter's (用).
type TiYong struct {
	Side     string  `json:"side"` // which is 体: "lower" or "upper"
	Ti       Trigram `json:"ti"`
	Yong     Trigram `json:"yong"`
	Relation string  `json:"relation"`
	Meaning  Phrase  `json:"meaning"`
}

// Passage is a text of the classic.
type Passage struct {
	Hexagram int    `json:"hexagram"`
	Line     int    `json:"line"` // 0 is the judgment, and 7 is 用九 or 用六
	Label    string `json:"label"`
	Text     string `json:"text"`
}

// Najia is the 纳甲 chart of the primary hexagram.
type Najia struct {
	Palace  string      `json:"palace"`
	Element string      `json:"element"`
	Stage   string      `json:"stage"`
	Shi     int         `json:"shi"`
	Ying    int         `json:"ying"`
	Lines   []NajiaLine `json:"lines"`
}

// NajiaLine is one line of the chart.
type NajiaLine struct {
	NajiaBranch
	Spirit  string       `json:"spirit,omitempty"`  // 六神; it needs the calendar
	Changed *NajiaBranch `json:"changed,omitempty"` // what a moving line becomes
}

// NajiaBranch is a line's stem and branch, and what its element is to the palace (六亲).
type NajiaBranch struct {
	Ganzhi   string `json:"ganzhi"`
	Element  string `json:"element"`
	Relation string `json:"relation"`
}

// Calendar is a moment's lunar date and four pillars.
type Calendar struct {
	Lunar      string `json:"lunar"`
	LunarYear  int    `json:"lunar_year"`
	LunarMonth int    `json:"lunar_month"`
	Leap       bool   `json:"leap"`
	LunarDay   int    `json:"lunar_day"`
	Year       string `json:"year"`
	Month      string `json:"month"`
	Day        string `json:"day"`
	Hour       string `json:"hour"`
	Xunkong    string `json:"xunkong"`
}
