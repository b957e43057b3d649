package doctor

import "testing"

func TestLittleSpaceIsAWarningAndThenAFault(t *testing.T) {
	for free, want := range map[uint64]State{5e9: OK, 500e6: Warning, 5e6: Fault} {
		if got := judgeSpace(free); got.State != want || (got.Remedy == "") != (want == OK) {
			t.Errorf("%d bytes: got %+v, want %s", free, got, want)
		}
	}
}
