package merit

import (
	"encoding/binary"
	"math"
)

// durations keeps how long each call took in two bytes, to three significant
// digits. The codes rise with the time, so counting them finds a percentile with no sort.
type durations []byte

const (
	longestMicros = 999e9 // over eleven days
	codes         = 1000 + 9*900
)

func (d durations) with(micros int64) durations {
	micros = min(micros, longestMicros)
	decade, unit := int64(0), int64(1)
	for (micros+unit/2)/unit >= 1000 {
		decade, unit = decade+1, unit*10
	}
	return binary.BigEndian.AppendUint16(d, uint16(decade*900+(micros+unit/2)/unit))
}

func codeMS(code int) float64 {
	decade := max(code-100, 0) / 900
	return float64(code-decade*900) * math.Pow10(decade) / 1000
}

// percentiles returns p50 and p95 by nearest rank, or nils if there were no calls.
func percentiles(parts []durations) (p50, p95 *float64) {
	var counts [codes]int32
	total := 0
	for _, d := range parts {
		total += len(d) / 2
		for ; len(d) >= 2; d = d[2:] {
			counts[min(binary.BigEndian.Uint16(d), codes-1)]++
		}
	}
	if total == 0 {
		return nil, nil
	}
	at := func(percent int) *float64 {
		code := 0
		for seen := int(counts[0]); seen*100 < total*percent; seen += int(counts[code]) {
			code++
		}
		return new(codeMS(code))
	}
	return at(50), at(95)
}
