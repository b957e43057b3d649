package recent

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestValuesLeaveByAgeAndByCrowding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := Cache[string, int]{Size: 2, Life: time.Minute}
		expect := func(key string, want int) {
			t.Helper()
			if got, ok := c.Get(key); got != want || ok != (want != 0) {
				t.Errorf("%s is %d, %t; want %d", key, got, ok, want)
			}
		}
		c.Put("a", 1)
		c.Put("b", 2)
		time.Sleep(40 * time.Second)
		c.Put("b", 3)
		expect("a", 0)
		time.Sleep(40 * time.Second)
		expect("b", 3)
		time.Sleep(40 * time.Second)
		expect("b", 0)
	})
}
