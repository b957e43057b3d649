package ui

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestACodeWorksOnceWithinTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		given := codes{expiry: map[string]time.Time{}}
		early, late := given.issue(), given.issue()
		time.Sleep(10*time.Minute - time.Second) // on the bubble's clock
		if first, again := given.redeem(early), given.redeem(early); !first || again {
			t.Errorf("in time: %t, and again: %t", first, again)
		}
		if time.Sleep(2 * time.Second); given.redeem(late) {
			t.Error("it works after its time")
		}
	})
}
