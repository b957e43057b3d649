package main

import "testing"

func TestPaceFollowsTheCollectorsCost(t *testing.T) {
	const small, large = 1 << 20, 100 << 20
	for _, c := range []struct {
		from  int
		share float64
		live  uint64
		want  int
	}{
		{thrifty, 0.03, small, thrifty}, {thrifty, 0.5, small, usual},
		{usual, 0.03, small, usual}, {usual, 0.07, small, lavish}, {usual, 0.2, large, usual}, {usual, 0.001, large, thrifty},
		{lavish, 0.03, small, lavish}, {lavish, 0.2, large, usual}, {lavish, 0.001, small, thrifty},
	} {
		if got := paceFor(c.from, c.share, c.live); got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}
