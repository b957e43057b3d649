package merit

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// What earns merit, besides a deliberate strike.
const (
	callMerit   = 1
	castMerit   = 1
	finaleMerit = 3
)

// tally counts some work. It holds only integers, so sums come out the same in any order.
type tally [counters]int64

const (
	successes = iota
	tribulations
	denied
	cancelled
	unknown
	strikes
	casts
	finales
	turns
	replies
	failedRequests
	promptTokens
	cachedTokens
	completionTokens
	reasoningTokens
	nanoUSD
	unpriced
	toolMicros
	modelMS
	counters
)

// MarshalText packs the counters, which are most of what is loaded at each start.
func (t *tally) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 4*counters)
	for _, n := range t {
		packed = binary.AppendVarint(packed, n)
	}
	return base64.RawStdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *tally) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(make([]byte, 0, 4*counters), text)
	for i := range t {
		n, size := binary.Varint(packed)
		if size <= 0 {
			return errors.New("a tally is cut short")
		}
		t[i], packed = n, packed[size:]
	}
	return err
}

func (t *tally) add(other *tally) {
	for i, n := range other {
		t[i] += n
	}
}

func (t *tally) calls() int64 { return t[successes] + t[tribulations] }

func (t *tally) merit() int64 {
	return t[successes]*callMerit + t[strikes] + t[casts]*castMerit + t[finales]*finaleMerit
}

// requestTally counts what a request to a model used.
func requestTally(u event.Usage, costUSD float64) tally {
	t := tally{
		promptTokens: int64(u.Prompt), cachedTokens: int64(u.Cached),
		completionTokens: int64(u.Completion), reasoningTokens: int64(u.Reasoning), nanoUSD: int64(math.Round(costUSD * 1e9)),
	}
	if costUSD == 0 && u != (event.Usage{}) {
		t[unpriced] = 1
	}
	return t
}

func (t *tally) figures() api.Figures {
	return api.Figures{
		Merit: t.merit(), Calls: t.calls(), Tribulations: t[tribulations], FailureRate: share(t[tribulations], t.calls()),
		Denied: t[denied], Cancelled: t[cancelled], Unknown: t[unknown],
		Strikes: t[strikes], Casts: t[casts], Finales: t[finales], Turns: t[turns],
		Replies: t[replies], FailedRequests: t[failedRequests],
		PromptTokens: t[promptTokens], CachedTokens: t[cachedTokens], CacheRate: share(t[cachedTokens], t[promptTokens]),
		CompletionTokens: t[completionTokens], ReasoningTokens: t[reasoningTokens],
		CostUSD: float64(t[nanoUSD]) / 1e9, Unpriced: t[unpriced], ToolMS: float64(t[toolMicros]) / 1000, ModelMS: t[modelMS],
	}
}

func share(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
