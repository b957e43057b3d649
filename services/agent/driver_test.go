package agent

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestTheLongestIdleSessionsMakeRoomByTheirSize(t *testing.T) {
	const large = 60 << 20
	for _, c := range []struct{ sizes, leave []int }{
		{make([]int, 16), nil},
		{make([]int, 18), []int{0, 1}},
		{[]int{large, large, large, 0}, []int{0, 1}},
		{append(make([]int, 10), large), []int{0, 1}},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, left := &agent{crowded: make(chan int32)}, make(chan int, len(c.sizes))
			for i, size := range c.sizes {
				go func() {
					_, _ = (&driver{agent: a, size: size}).wait(t.Context(), true)
					left <- i
				}()
				synctest.Wait()
			}
			var got []int
			for len(left) > 0 {
				got = append(got, <-left)
			}
			if slices.Sort(got); !slices.Equal(got, c.leave) {
				t.Errorf("of %v, %v left, want %v", c.sizes, got, c.leave)
			}
		})
	}
}
