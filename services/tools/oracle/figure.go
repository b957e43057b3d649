package oracle

import "github.com/muyu-harness/muyu/shared/api"

// figure is a hexagram's lines as bits: the bottom line is the lowest, and yang is 1.
type figure uint8

// trigram is three lines, in the same way.
type trigram uint8

// element is one of the five. Each generates the next, and overcomes the one after.
type element int

const (
	wood element = iota
	fire
	earth
	metal
	water
)

func (e element) String() string { return [...]string{"木", "火", "土", "金", "水"}[e] }

// stepsTo is how far other lies along the generating cycle, from 0 to 4.
func (e element) stepsTo(other element) int { return int(other-e+5) % 5 }

var trigrams = [8]struct {
	name, nature string
	element      element
	lower, upper string // 纳甲: a stem, then three branches upward
}{
	0b000: {"坤", "地", earth, "乙未巳卯", "癸丑亥酉"},
	0b001: {"震", "雷", wood, "庚子寅辰", "庚午申戌"},
	0b010: {"坎", "水", water, "戊寅辰午", "戊申戌子"},
	0b011: {"兑", "泽", metal, "丁巳卯丑", "丁亥酉未"},
	0b100: {"艮", "山", earth, "丙辰午申", "丙戌子寅"},
	0b101: {"离", "火", fire, "己卯丑亥", "己酉未巳"},
	0b110: {"巽", "风", wood, "辛丑亥酉", "辛未巳卯"},
	0b111: {"乾", "天", metal, "甲子寅辰", "壬午申戌"},
}

func (t trigram) element() element { return trigrams[t].element }

func (t trigram) describe() api.Trigram {
	return api.Trigram{Name: trigrams[t].name, Nature: trigrams[t].nature, Element: t.element().String()}
}

func (f figure) lower() trigram { return trigram(f & 0b111) }
func (f figure) upper() trigram { return trigram(f >> 3) }

// has reports whether a line, from 1 to 6, is set.
func (f figure) has(line int) bool { return f>>(line-1)&1 == 1 }

// nuclear is lines 2, 3, 4 under lines 3, 4, 5.
func (f figure) nuclear() figure { return f>>1&0b111 | f>>2&0b111<<3 }

// positions lists the lines that are set, from the bottom.
func (f figure) positions() []int {
	lines := []int{}
	for line := 1; line <= 6; line++ {
		if f.has(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// figures returns the primary hexagram of six sums, and the mask of its moving lines.
func figures(tosses []int) (primary, moving figure) {
	for i, sum := range tosses {
		if sum%2 == 1 {
			primary |= 1 << i
		}
		if sum == 6 || sum == 9 {
			moving |= 1 << i
		}
	}
	return primary, moving
}
