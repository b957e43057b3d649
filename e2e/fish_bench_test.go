package e2e

import "testing"

// BenchmarkTargetLedger reports the slowest of the ways to group a year of work.
func BenchmarkTargetLedger(b *testing.B) {
	questions := map[string][]string{}
	for _, by := range []string{"day", "project", "model", "session", "tool"} {
		questions["/api/ledger?by="+by] = []string{"ledger", "--by", by}
	}
	byCommandAndHTTP(b, catchUp, questions)
}
