package eventlog

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/muyu-harness/muyu/shared/event"
)

// snapshot is a projection's file. Sum covers all that follows it, so that no damage passes for a state.
type snapshot[S any] struct {
	Sum     string `json:"sum"`
	Version int    `json:"version"`
	Log     string `json:"log"`
	Cursor  int64  `json:"cursor"`
	State   S      `json:"state"`
}

const noSum, sumEnd = "00000000", len(`{"sum":"` + noSum)

func (s snapshot[S]) encode() []byte {
	s.Sum = noSum
	data := event.JSON(s)
	copy(data, summedStart(data))
	return data
}

func intact(data []byte) bool { return len(data) > sumEnd && bytes.HasPrefix(data, summedStart(data)) }

func summedStart(data []byte) []byte {
	return fmt.Appendf(nil, `{"sum":"%08x`, crc32.ChecksumIEEE(data[sumEnd:]))
}
