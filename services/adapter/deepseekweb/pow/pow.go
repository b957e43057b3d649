// Package pow computes the proof of work that the DeepSeek web chat asks of every message.
package pow

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/muyu-harness/muyu/shared/event"
)

// Algorithm is the only one known: SHA3-256 without its first round, which crypto/sha3 cannot compute.
const Algorithm = "DeepSeekHashV1"

const (
	maxDifficulty = 50_000_000 // the site asks for 144,000
	stride        = 2048       // the numbers that a core takes at a time
)

// Puzzle asks for the n below Difficulty for which SALT_EXPIREAT_n hashes to Challenge.
type Puzzle struct {
	Algorithm  string `json:"algorithm"`
	Challenge  string `json:"challenge"`
	Salt       string `json:"salt"`
	Signature  string `json:"signature"`
	Difficulty int64  `json:"difficulty"`
	ExpireAt   int64  `json:"expire_at"`
	TargetPath string `json:"target_path"`
}

// Hash is [Algorithm].
func Hash(message string) [32]byte { return state{}.sum([]byte(message)) }

// Prove solves the puzzle, and returns the value of the X-Ds-Pow-Response header.
func (p Puzzle) Prove(ctx context.Context) (string, error) {
	answer, err := p.solve(ctx)
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(event.JSON(map[string]any{
		"algorithm": p.Algorithm, "challenge": p.Challenge, "salt": p.Salt,
		"answer": answer, "signature": p.Signature, "target_path": p.TargetPath,
	})), nil
}

func (p Puzzle) solve(ctx context.Context) (int64, error) {
	want, err := hex.DecodeString(p.Challenge)
	switch {
	case p.Algorithm != Algorithm:
		return 0, fmt.Errorf("the proof of work has the unknown algorithm %.40q", p.Algorithm)
	case err != nil || len(want) != 32:
		return 0, fmt.Errorf("the proof of work has the malformed challenge %.80q", p.Challenge)
	case p.Difficulty > maxDifficulty:
		return 0, fmt.Errorf("the proof of work has a difficulty of %d, over the limit of %d", p.Difficulty, maxDifficulty)
	}
	var start state
	prefix := start.absorb(fmt.Appendf(nil, "%s_%d_", p.Salt, p.ExpireAt))
	var taken, answer atomic.Int64
	answer.Store(-1)
	var cores sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		cores.Go(func() {
			message := append(make([]byte, 0, 2*rate), prefix...)
			for answer.Load() < 0 && ctx.Err() == nil && taken.Load() < p.Difficulty {
				end := taken.Add(stride)
				for n := end - stride; n < min(end, p.Difficulty); n++ {
					if start.sum(strconv.AppendInt(message, n, 10)) == [32]byte(want) {
						answer.Store(n)
						return
					}
				}
			}
		})
	}
	if cores.Wait(); answer.Load() < 0 && ctx.Err() == nil {
		return 0, fmt.Errorf("the proof of work has no answer below %d", p.Difficulty)
	}
	return answer.Load(), ctx.Err()
}
