package checkpoint

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestAScanHasTenSecondsToListAndTwentyToRead(t *testing.T) {
	dir := tree(t, 100)
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	synctest.Test(t, func(t *testing.T) { // its clock stands still while the scan works
		r, _ := idleCall(t, "")
		for _, seconds := range []time.Duration{10, 11, 20, 21} {
			s := &scan{workspace: newWorkspace(r.cfg, r.store, dir), root: root, start: time.Now().Add(-seconds * time.Second), found: map[string]*entry{}}
			if gap := s.prepare(); gap != "" {
				t.Fatal(gap)
			}
			if err := s.walk(t.Context()); errors.Is(err, errCrowded) != (seconds > 10) {
				t.Errorf("listing after %d s: %v", seconds, err)
			}
			var e entry
			if err := s.read("p0/q0/file0.go", &e); err != nil || (e.gap == event.GapCrowded) != (seconds > 20) || (e.hash == "") != (seconds > 20) {
				t.Errorf("reading after %d s: %+v, %v", seconds, e, err)
			}
		}
	})
}
