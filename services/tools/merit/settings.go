package merit

import (
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func defaultSettings() api.FishSettings {
	return api.FishSettings{
		Enabled: true, Volume: 0.6, AutoStrike: true, SoundAuto: true, Corner: "bottom-right", ShowMeritPill: true, NightGuard: true,
		Categories: api.FishCategories{ToolOK: true, ToolFail: true, Turn: true, Finale: true},
	}
}

func configure(s *api.FishSettings, c *event.FishConfigured) {
	if api.FishChanges(*c).Validate() != nil { // a script appended it by itself
		return
	}
	set(&s.Enabled, c.Enabled)
	set(&s.Volume, c.Volume)
	set(&s.AutoStrike, c.AutoStrike)
	set(&s.SoundAuto, c.SoundAuto)
	set(&s.Corner, c.Corner)
	set(&s.ShowMeritPill, c.ShowMeritPill)
	set(&s.NightGuard, c.NightGuard)
	set(&s.Categories.ToolOK, c.Categories.ToolOK)
	set(&s.Categories.ToolFail, c.Categories.ToolFail)
	set(&s.Categories.Turn, c.Categories.Turn)
	set(&s.Categories.Finale, c.Categories.Finale)
}

func set[T any](setting, given *T) {
	if given != nil {
		*setting = *given
	}
}
