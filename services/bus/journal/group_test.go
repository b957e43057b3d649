package journal

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhoSharesACommit(t *testing.T) {
	const soon = patience / 100
	for name, c := range map[string]struct {
		before, waiting, coming, want int
		waited                        time.Duration
	}{
		"a few writers never wait":          {before: crowd - 1, waiting: 2, coming: 3, want: 3},
		"a crowd is waited for":             {before: 20, waiting: 4, coming: 30, want: 20, waited: 15 * soon},
		"but not for long":                  {before: 20, coming: 3, want: 4, waited: patience},
		"all who wait join, up to the most": {before: 20, waiting: maxGroup, want: maxGroup},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // its clock is not the real one
				g := grouping{writes: make(chan *write, maxGroup)}
				g.committed(make([]*write, c.before))
				for range c.waiting {
					g.writes <- &write{}
				}
				for i := range c.coming {
					defer time.AfterFunc(time.Duration(i+1)*soon, func() { g.writes <- &write{} }).Stop()
				}
				start, taken := time.Now(), 0
				group, err := g.gather(&write{}, func(*write) error { taken++; return nil })
				if err != nil || len(group) != c.want || taken != c.want || time.Since(start) != c.waited {
					t.Errorf("%d in the group and %d taken, after %v: %v", len(group), taken, time.Since(start), err)
				}
			})
		})
	}
}

func TestAFailureEndsItsGroupAndSparesTheRest(t *testing.T) {
	g, broken := grouping{writes: make(chan *write, 2)}, &write{refusal: errors.New("broken")}
	g.writes <- broken
	g.writes <- &write{}
	if group, err := g.gather(&write{}, func(w *write) error { return w.refusal }); err == nil || len(group) != 2 || len(g.writes) != 1 {
		t.Errorf("%d in the group and %d left: %v", len(group), len(g.writes), err)
	}
}
