package adapter

import (
	"cmp"
	"time"

	"github.com/6tail/lunar-go/HolidayUtil"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// model is all that one request needs to know of who answers it.
type model struct {
	provider.Provider
	config.Model
	name   string
	source *source
	key    string
}

func (m model) info() api.ModelInfo {
	info := api.ModelInfo{
		Model: m.name, Provider: m.source.name, Protocol: cmp.Or(m.Protocol, "native"), Context: m.Context, Prices: m.Prices,
		Images: m.form().images, Scripted: m.source.name == scriptSource,
	}
	if reason, ok := m.Provider.(missing); ok {
		info.Problem = m.explain(provider.Result{Outcome: provider.NotSetUp, Detail: string(reason)}).message
	}
	return info
}

// cost is in dollars, and 0 where it is unknown.
func (m model) cost(r provider.Result, at time.Time) float64 {
	if m.Prices == nil || r.CostUSD > 0 {
		return r.CostUSD
	}
	u, p := r.Usage, m.Prices
	cached := min(u.Cached, u.Prompt)
	cost := (float64(u.Prompt-cached)*p.Input + float64(cached)*cmp.Or(p.Cached, p.Input) + float64(u.Completion)*p.Output) / 1e6
	if m.source.isDeepSeek() && !deepSeekPeak(at) {
		cost /= 2
	}
	return cost
}

// deepSeekPeak goes by China's time and holidays. The library lists those up to the end of 2027.
func deepSeekPeak(at time.Time) bool {
	at = at.UTC().Add(8 * time.Hour)
	day, hour := at.Weekday(), at.Hour()
	if day == time.Saturday || day == time.Sunday || hour < 9 || hour >= 12 && hour < 14 || hour >= 18 {
		return false
	}
	holiday := HolidayUtil.GetHolidayByYmd(at.Year(), int(at.Month()), at.Day())
	return holiday == nil || holiday.IsWork()
}
