package api

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/event"
)

// FishRoutes is where the fish's HTTP routes are.
const FishRoutes = "/dsh-cyber-muyu/api"

// The wooden fish's operations.
var (
	ReadFish = declare[None, FishState](Spec{
		Name: "fish.state", Scope: Read, Owner: "tools", Route: "GET " + FishRoutes + "/state",
		Doc: "The fish's settings, a summary of the ledger, and the last 10 casts.",
	})
	StrikeFish = declare[StrikeRequest, Strike](Spec{
		Name: "fish.strike", Scope: Owner, Owner: "tools", Route: "POST " + FishRoutes + "/strike",
		Doc: "Strike the fish 1 to 9 times, for 1 merit each. Giving `id` makes it safe to repeat.",
	})
	ReadFishSettings = declare[None, FishSettings](Spec{
		Name: "fish.settings", Scope: Read, Owner: "tools", Route: "GET " + FishRoutes + "/config",
		Doc: "The fish's settings.",
	})
	ConfigureFish = declare[FishChanges, FishSettings](Spec{
		Name: "fish.configure", Scope: Owner, Owner: "tools", Route: "POST " + FishRoutes + "/config",
		Doc: "Change the settings that are given, and get all of them back.",
	})
	ResetLedger = declare[ResetRequest, FishState](Spec{
		Name: "fish.reset", Scope: Owner, Owner: "tools", Route: "POST " + FishRoutes + "/reset",
		Doc: "Clear the ledger and the casts, but not sessions or settings. `confirm` must be \"reset\".",
	})
)

// FishSignals is followed by a signal's name. Signals tell what happens now, and are never replayed.
const FishSignals = SignalPrefix + "fish."

// The names of the signals, which carry a Strike, an Achievement, a Cast and a Night.
const (
	StrikeSignal      = "strike"
	AchievementSignal = "achievement"
	OracleSignal      = "oracle"
	NightSignal       = "night"
)

// The limits of a deliberate strike.
const (
	MaxStrikes = 9
	MaxReason  = 60
)

// FishState is all that a fish needs to draw itself.
type FishState struct {
	Config  FishSettings  `json:"config"`
	Summary LedgerSummary `json:"summary"`
	Casts   []Cast        `json:"casts"`          // the latest first
	Night   Night         `json:"night,omitzero"` // the last reminder
}

// FishSettings shape what is seen and heard. None changes what the ledger counts.
type FishSettings struct {
	Enabled       bool           `json:"enabled"`
	Volume        float64        `json:"volume"`
	AutoStrike    bool           `json:"autoStrike"`
	SoundAuto     bool           `json:"soundAuto"`
	Corner        event.Corner   `json:"corner"`
	ShowMeritPill bool           `json:"showMeritPill"`
	NightGuard    bool           `json:"nightGuard"`
	Categories    FishCategories `json:"categories"`
}

// FishCategories says which kinds of automatic strike are on.
type FishCategories struct {
	ToolOK   bool `json:"tool-ok"`
	ToolFail bool `json:"tool-fail"`
	Turn     bool `json:"turn"`
	Finale   bool `json:"finale"`
}

// FishChanges has the settings to change.
type FishChanges event.FishConfigured

// Validate checks the volume and the corner.
func (c FishChanges) Validate() error {
	if c.Volume != nil && (*c.Volume < 0 || *c.Volume > 1) {
		return fmt.Errorf(`"volume" is %v, but must be from 0 to 1`, *c.Volume)
	}
	if c.Corner != nil && !slices.Contains(c.Corner.Values(), string(*c.Corner)) {
		return errors.New(`"corner" must be one of ` + strings.Join(c.Corner.Values(), ", "))
	}
	return nil
}

// StrikeRequest is a deliberate strike. Times defaults to 1.
type StrikeRequest struct {
	ID     string `json:"id,omitempty"`
	Times  *int   `json:"times,omitempty"`
	Reason string `json:"reason,omitempty"`
	Silent bool   `json:"silent,omitempty"` // the caller has made the sound itself
}

// Validate checks the limits.
func (r StrikeRequest) Validate() error {
	if r.Times != nil && (*r.Times < 1 || *r.Times > MaxStrikes) {
		return fmt.Errorf(`"times" is %d, but must be from 1 to %d`, *r.Times, MaxStrikes)
	}
	return errors.Join(checkLength("reason", r.Reason, MaxReason), checkNames("id", r.ID))
}

func checkLength(field, text string, most int) error {
	if n := utf8.RuneCountInString(text); n > most {
		return fmt.Errorf("%q has %d characters, but may have at most %d", field, n, most)
	}
	return nil
}

// Strike is a strike with the merit that stood after it.
type Strike struct {
	ID       string               `json:"id"`
	Category event.StrikeCategory `json:"category"`
	Times    int                  `json:"times"`
	Sounds   int                  `json:"sounds"`
	Reason   string               `json:"reason,omitempty"`
	Today    int64                `json:"today"`
	Total    int64                `json:"total"`
}

// Night is the reminder to go to bed.
type Night struct {
	Night string    `json:"night"` // the date on which it began
	Time  time.Time `json:"time"`
}

// ResetRequest must spell out that it is meant.
type ResetRequest struct {
	Confirm string `json:"confirm"`
}

// Validate checks the confirmation.
func (r ResetRequest) Validate() error {
	if r.Confirm != "reset" {
		return errors.New(`"confirm" must be "reset"; this clears the ledger and the casts`)
	}
	return nil
}
