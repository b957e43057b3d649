package api

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// ReadLedger is the report of the agents' work.
var ReadLedger = declare[LedgerRequest, LedgerReport](Spec{
	Name: "ledger.report", Scope: Read, Owner: "tools", Route: "GET /api/ledger",
	Doc: "Report merit, calls, failures, tokens and cost over a range of days.",
})

// Grouping is what a report's rows are.
type Grouping string

// The groupings.
const (
	ByDay     Grouping = "day"
	ByProject Grouping = "project"
	ByModel   Grouping = "model"
	BySession Grouping = "session"
	ByTool    Grouping = "tool"
)

// Values lists the groupings.
func (Grouping) Values() []string { return []string{"day", "project", "model", "session", "tool"} }

// LedgerRequest selects days, both ends included. Each end is a date, "today",
// "yesterday", or "7d" for the first of the last seven days.
type LedgerRequest struct {
	Since string   `json:"since,omitempty"`
	Until string   `json:"until,omitempty"`
	By    Grouping `json:"by,omitempty"`    // day by default
	Limit int      `json:"limit,omitempty"` // the most rows; 0 is all
}

// Validate checks the grouping and the limit.
func (r LedgerRequest) Validate() error {
	if r.By != "" && !slices.Contains(r.By.Values(), string(r.By)) {
		return errors.New(`"by" must be one of ` + strings.Join(r.By.Values(), ", "))
	}
	if r.Limit < 0 {
		return errors.New(`"limit" cannot be negative`)
	}
	return nil
}

// Figures count some part of the work.
type Figures struct {
	Merit        int64   `json:"merit"`
	Calls        int64   `json:"calls"` // that succeeded or failed
	Tribulations int64   `json:"tribulations"`
	FailureRate  float64 `json:"failure_rate"`
	Denied       int64   `json:"denied"`
	Cancelled    int64   `json:"cancelled"`
	Unknown      int64   `json:"unknown"`
	Strikes      int64   `json:"strikes"`
	Casts        int64   `json:"casts"`
	Finales      int64   `json:"finales"` // todo lists finished
	Turns        int64   `json:"turns"`

	Replies          int64   `json:"replies"`
	FailedRequests   int64   `json:"failed_requests"`
	PromptTokens     int64   `json:"prompt_tokens"`
	CachedTokens     int64   `json:"cached_tokens"`
	CompletionTokens int64   `json:"completion_tokens"`
	ReasoningTokens  int64   `json:"reasoning_tokens"`
	CacheRate        float64 `json:"cache_rate"`
	CostUSD          float64 `json:"cost_usd"`
	Unpriced         int64   `json:"unpriced"` // requests that used tokens at no known price
	ToolMS           float64 `json:"tool_ms"`
	ModelMS          int64   `json:"model_ms"`
}

// LedgerSummary has the figures of all time at its top level.
type LedgerSummary struct {
	Figures
	Standing
}

// Standing is what no range of days changes.
type Standing struct {
	Date         string        `json:"date"` // today, in the stack's time zone
	Today        Figures       `json:"today"`
	Combo        int64         `json:"combo"`
	BestCombo    int64         `json:"best_combo"`
	Streak       int64         `json:"streak"` // days in a row with merit, up to today or yesterday
	Achievements []Achievement `json:"achievements"`
}

// Achievement is a goal and the way made towards it.
type Achievement struct {
	ID       string    `json:"id"`
	Name     Phrase    `json:"name"`
	Rule     Phrase    `json:"rule"`
	Goal     int64     `json:"goal"`
	Progress int64     `json:"progress"`
	Earned   time.Time `json:"earned,omitzero"`
}

// LedgerReport has the figures of its range at its top level.
type LedgerReport struct {
	Figures
	Since    string         `json:"since,omitempty"`
	Until    string         `json:"until,omitempty"`
	By       Grouping       `json:"by"`
	Rows     []LedgerRow    `json:"rows"` // days from the latest; otherwise from the most calls
	Tools    []LedgerRow    `json:"tools"`
	Failures []FailureCount `json:"failures"` // the ten commonest
	Total    Figures        `json:"total"`
	Standing
}

// LedgerRow is one day, project, model, session or tool. An empty key gathers what belongs to none.
type LedgerRow struct {
	Key    string `json:"key"`
	Folder string `json:"folder,omitempty"` // of a project or session
	Figures
	P50MS *float64 `json:"p50_ms,omitempty"` // of a tool with calls
	P95MS *float64 `json:"p95_ms,omitempty"`
}

// FailureCount is how often a tool failed in one way.
type FailureCount struct {
	Tool  string `json:"tool"`
	Code  string `json:"code"`
	Exit  int    `json:"exit,omitempty"`
	Count int64  `json:"count"`
}
