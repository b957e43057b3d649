package journal

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// A follower that was told an earlier seq would pass over an event that it had missed.
func TestNoEventOfASessionLiesBetweenPreviousAndTheRow(t *testing.T) {
	const head = 50
	p, random, last, exact := newPublisher(nil, head), rand.New(rand.NewPCG(1, 1)), map[string]int64{"0": head}, 0
	for seq := int64(head + 1); seq < 20_000; seq++ {
		session := fmt.Sprint(random.IntN([]int{1, 5000}[seq%2]))
		previous := p.advance(stored{seq: seq, session: session})
		if previous < last[session] || previous >= seq || len(p.last) > maxRecent {
			t.Fatalf("%d follows %d, but was said to follow %d; %d are remembered", seq, last[session], previous, len(p.last))
		}
		if previous == last[session] {
			exact++
		}
		last[session] = seq
	}
	if exact < 9000 || p.horizon == head {
		t.Errorf("%d were exact, and the horizon is at %d", exact, p.horizon)
	}
}
