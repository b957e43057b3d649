package oracle

import (
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

// stages are the eight members of a palace: the lines flipped in its doubled trigram, and the place of 世.
var stages = [8]struct {
	name    string
	flipped figure
	shi     int
}{
	{"本宫", 0b000000, 6}, {"一世", 0b000001, 1}, {"二世", 0b000011, 2}, {"三世", 0b000111, 3},
	{"四世", 0b001111, 4}, {"五世", 0b011111, 5}, {"游魂", 0b010111, 4}, {"归魂", 0b010000, 3},
}

var (
	// kin (六亲) go by the steps from the palace's element to the branch's.
	kin = [5]string{"兄弟", "子孙", "妻财", "官鬼", "父母"}
	// branches go by element.
	branches = [5]string{"寅卯", "巳午", "辰戌丑未", "申酉", "亥子"}
	// spirits (六神) cycle upward from the one whose stems include the day's.
	spirits     = [6]string{"青龙", "朱雀", "勾陈", "螣蛇", "白虎", "玄武"}
	spiritStems = [6]string{"甲乙", "丙丁", "戊", "己", "庚辛", "壬癸"}
)

func najia(primary, moving figure, calendar *api.Calendar) api.Najia {
	var chart api.Najia
	var palace trigram
	for _, stage := range stages {
		if origin := primary ^ stage.flipped; origin.lower() == origin.upper() {
			palace = origin.lower()
			chart = api.Najia{
				Palace: trigrams[palace].name, Element: palace.element().String(),
				Stage: stage.name, Shi: stage.shi, Ying: (stage.shi+2)%6 + 1,
			}
		}
	}
	for n := 1; n <= 6; n++ {
		line := api.NajiaLine{NajiaBranch: branchOf(primary, n, palace)}
		if moving.has(n) {
			line.Changed = new(branchOf(primary^moving, n, palace))
		}
		if calendar != nil {
			line.Spirit = spirits[(holding(spiritStems[:], []rune(calendar.Day)[0])+n-1)%6]
		}
		chart.Lines = append(chart.Lines, line)
	}
	return chart
}

// branchOf takes the palace apart from the figure, because a changed line keeps the primary's.
func branchOf(f figure, line int, palace trigram) api.NajiaBranch {
	signs := []rune(trigrams[f.lower()].lower)
	if line > 3 {
		signs = []rune(trigrams[f.upper()].upper)
	}
	stem, branch := signs[0], signs[1+(line-1)%3]
	e := element(holding(branches[:], branch))
	return api.NajiaBranch{Ganzhi: string([]rune{stem, branch}), Element: e.String(), Relation: kin[palace.element().stepsTo(e)]}
}

// holding returns the index of the group that has the sign.
func holding(groups []string, sign rune) int {
	return slices.IndexFunc(groups, func(group string) bool { return strings.ContainsRune(group, sign) })
}
