package event

// Names of the events about the wooden fish.
var (
	TypeFishStruck     = define[FishStruck]("fish.struck", 1, "The fish is struck. Only a `manual` or `agent` strike earns merit; the others are the sound of work that is already counted.")
	TypeFishConfigured = define[FishConfigured]("fish.configured", 1, "Some of the fish's settings change.")
	TypeLedgerCleared  = define[LedgerCleared]("ledger.cleared", 1, "The ledger and the history of casts start again from nothing.")
)

// StrikeCategory is why the fish is struck.
type StrikeCategory string

// The categories. The first two are deliberate, and the rest automatic.
const (
	StrikeManual   StrikeCategory = "manual"
	StrikeAgent    StrikeCategory = "agent"
	StrikeToolOK   StrikeCategory = "tool-ok"
	StrikeToolFail StrikeCategory = "tool-fail"
	StrikeTurn     StrikeCategory = "turn"
	StrikeFinale   StrikeCategory = "finale"
)

// Values lists the categories.
func (StrikeCategory) Values() []string {
	return []string{"manual", "agent", "tool-ok", "tool-fail", "turn", "finale"}
}

// Deliberate reports whether a person or a model asked for the strike.
func (c StrikeCategory) Deliberate() bool { return c == StrikeManual || c == StrikeAgent }

// FishStruck is one strike, or one batch of them.
type FishStruck struct {
	Category StrikeCategory `json:"category"`
	Times    int            `json:"times"`  // of a batch, how many calls it stands for
	Sounds   int            `json:"sounds"` // how many knocks the limits let through
	Body     struct {
		Reason string `json:"reason,omitempty"`
	} `json:"-"`
}

// Corner is where the fish sits in the dashboard.
type Corner string

// Values lists the corners.
func (Corner) Values() []string {
	return []string{"bottom-right", "bottom-left", "top-right", "top-left"}
}

// FishConfigured has only the settings that change, so two changes never undo each other.
type FishConfigured struct {
	Enabled       *bool           `json:"enabled,omitempty"`
	Volume        *float64        `json:"volume,omitempty"`
	AutoStrike    *bool           `json:"autoStrike,omitempty"`
	SoundAuto     *bool           `json:"soundAuto,omitempty"`
	Corner        *Corner         `json:"corner,omitempty"`
	ShowMeritPill *bool           `json:"showMeritPill,omitempty"`
	NightGuard    *bool           `json:"nightGuard,omitempty"`
	Categories    CategoryChanges `json:"categories,omitzero"`
}

// CategoryChanges turns kinds of automatic strike on or off.
type CategoryChanges struct {
	ToolOK   *bool `json:"tool-ok,omitempty"`
	ToolFail *bool `json:"tool-fail,omitempty"`
	Turn     *bool `json:"turn,omitempty"`
	Finale   *bool `json:"finale,omitempty"`
}

// LedgerCleared resets the ledger. Sessions and settings stay.
type LedgerCleared struct{}
