package oracle

import (
	"time"

	"github.com/6tail/lunar-go/calendar"

	"github.com/muyu-harness/muyu/shared/api"
)

// calendarAt returns nil for a date outside the years that have been checked.
func calendarAt(t time.Time) *api.Calendar {
	if date := t.Format(time.DateOnly); date < "1900-01-31" || date > "2100-12-31" {
		return nil
	}
	// lunar-go reads only the wall clock, and has the solar terms in China's time. The
	// year and month change at a term's instant; the rest goes by the asker's own clock.
	local := calendar.NewSolarFromDate(t).GetLunar()
	china := calendar.NewSolarFromDate(t.In(time.FixedZone("", 8*60*60))).GetLunar()
	month := local.GetMonth() // negative for a leap month
	return &api.Calendar{
		Lunar:     local.GetYearInGanZhi() + "年" + local.GetMonthInChinese() + "月" + local.GetDayInChinese(),
		LunarYear: local.GetYear(), LunarMonth: max(month, -month), Leap: month < 0, LunarDay: local.GetDay(),
		Year: china.GetYearInGanZhiExact(), Month: china.GetMonthInGanZhiExact(),
		Day: local.GetDayInGanZhiExact(), Hour: local.GetTimeInGanZhi(), Xunkong: local.GetDayXunKongExact(),
	}
}
