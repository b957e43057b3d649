package report

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

func TestText(t *testing.T) {
	busy := api.Figures{
		Merit: 1200, Calls: 1250, Tribulations: 50, FailureRate: 0.04, Denied: 2, ToolMS: 754_000,
		PromptTokens: 1_000_000, CacheRate: 0.975, CompletionTokens: 999, CostUSD: 0.25,
	}
	r := api.LedgerReport{
		Figures: busy, Total: busy, By: api.ByProject,
		Rows:     []api.LedgerRow{{Key: "0a1b", Folder: "/src/木鱼\x1b[2J", Figures: busy}, {Figures: api.Figures{Unpriced: 1}}},
		Tools:    []api.LedgerRow{{Key: "shell", Figures: busy, P50MS: new(0.125), P95MS: new(2340.0)}},
		Failures: []api.FailureCount{{Tool: "shell", Code: "exit", Exit: 127, Count: 50}},
		Standing: api.Standing{Combo: 3, BestCombo: 80, Streak: 2, Achievements: []api.Achievement{
			{Name: api.Phrase{ZH: "初叩山门", EN: "First Knock"}, Earned: time.Now()}, {},
		}},
	}
	r.Unpriced = 1
	const want = `功德 Merit: 0 today, 1,200 in all. Combo 3 (best 80). Streak 2 d.

PROJECT  MERIT  CALLS  FAILED  RATE  TOKENS IN  CACHED  OUT      COST
0a1b     1,200  1,250      50  4.0%  1,000,000   97.5%  999   $0.2500  /src/木鱼␛[2J
(none)       0      0       0     -          0       -    0         -
total    1,200  1,250      50  4.0%  1,000,000   97.5%  999  ≥$0.2500

TOOL   CALLS  FAILED  RATE      P50    P95    TIME  DENIED  CANCELLED  UNKNOWN
shell  1,250      50  4.0%  0.125ms  2.34s  12m34s       2          0        0

FAILURE          TIMES
shell: exit 127     50

Achievements, 1 of 2: 初叩山门 First Knock
`
	var got strings.Builder
	if err := WriteText(&got, r); err != nil || got.String() != want {
		t.Errorf("%v\n%s", err, &got)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	for _, c := range [][2]string{
		{"=cmd()", "'=cmd()"}, {" +1", "' +1"}, {"\t-2", "'\t-2"}, {"@x", "'@x"}, {"\r=1", "␍=1"},
		{`a,"b"`, `a,"b"`}, {"deepseek-v4", "deepseek-v4"}, {"", ""},
	} {
		name, want := c[0], c[1]
		var out strings.Builder
		row := api.LedgerRow{Key: name, Folder: name, Figures: api.Figures{Merit: 7, CostUSD: 1e-7}}
		if err := WriteCSV(&out, api.LedgerReport{By: api.ByModel, Rows: []api.LedgerRow{row}}); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for column, want := range map[string]string{"model": want, "folder": want, "merit": "7", "cost_usd": "0.0000001", "p50_ms": ""} {
			if got := records[1][slices.Index(records[0], column)]; got != want {
				t.Errorf("%q: %s is %q, want %q", name, column, got, want)
			}
		}
	}
}
