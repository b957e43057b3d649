package api

import (
	"slices"
	"sync"
	"testing"
)

func TestOutboxPublishesEachOnceAndInOrder(t *testing.T) {
	var o outbox
	var senders sync.WaitGroup
	published := make([][]int, 16)
	for sender := range published {
		senders.Go(func() {
			for n := range 500 {
				o.put(func() { published[sender] = append(published[sender], n) })
			}
		})
	}
	senders.Wait()
	for sender, got := range published {
		if !slices.IsSorted(got) || len(got) != 500 || len(slices.Compact(got)) != 500 {
			t.Errorf("sender %d: %v", sender, got)
		}
	}
}
