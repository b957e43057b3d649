package event

import "time"

// TypeOracleCast names the event of a cast.
var TypeOracleCast = define[OracleCast]("oracle.cast", 1, "Three coins are tossed six times. The whole reading follows from `tosses` and `at`.")

// OracleCast is what chance decided.
type OracleCast struct {
	Tosses []int     `json:"tosses"`          // six sums from 6 to 9, the bottom line first
	Coins  [][]int   `json:"coins,omitempty"` // each toss's faces; absent if only the sums were given
	At     time.Time `json:"at"`              // with the offset of the asker's wall clock
	Body   struct {
		Question string `json:"question,omitempty"`
	} `json:"-"`
}
