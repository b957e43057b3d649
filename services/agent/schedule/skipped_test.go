package schedule

import (
	"testing"
	"time"
)

func TestSkippedTimesAreCountedUpToTenThousand(t *testing.T) {
	for times, want := range map[time.Duration]int{10_000: 9999, 10_001: 10_000, 1e9: 10_000} {
		k := keep("@every 1s", "UTC", time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
		if k.jump(times * time.Second); len(k.fired) != 1 || k.fired[0].Skipped != want {
			t.Errorf("after %d times: %+v", times, k.fired)
		}
	}
}
