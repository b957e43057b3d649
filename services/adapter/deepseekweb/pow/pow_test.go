package pow

import (
	"bytes"
	"context"
	"crypto/sha3"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func puzzle(salt string, answer, difficulty int64) Puzzle {
	digest := Hash(fmt.Sprintf("%s_1800000000000_%d", salt, answer))
	return Puzzle{Algorithm: Algorithm, Challenge: hex.EncodeToString(digest[:]), Salt: salt, Difficulty: difficulty, ExpireAt: 1800000000000}
}

// SHA3-256 is this hash with one round more, so the standard library vouches for the round.
func TestOneRoundMoreIsSHA3(t *testing.T) {
	a := state{0: 0x06, 16: 0x80 << 56}
	for _, constant := range append([]uint64{1}, roundConstants[:]...) {
		before := a
		round(&a, &before, constant)
	}
	if got, want := binary.LittleEndian.AppendUint64(nil, a[0]), sha3.Sum256(nil); !bytes.Equal(got, want[:8]) {
		t.Errorf("got %x, want %x", got, want[:8])
	}
}

func TestVendorVectors(t *testing.T) {
	data, err := os.ReadFile("../../../../../shared/deepseek/pow-vectors.json")
	if err != nil {
		t.Skip("the reference material is absent: ", err)
	}
	var vectors struct {
		Hashes     []struct{ Input, Digest string }
		Challenges []struct {
			Puzzle
			Name   string
			Answer *int64
			Header string `json:"header_value"`
		}
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors.Hashes) == 0 || len(vectors.Challenges) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, v := range vectors.Hashes {
		if got := Hash(v.Input); hex.EncodeToString(got[:]) != v.Digest {
			t.Errorf("hash of %q: got %x, want %s", v.Input, got, v.Digest)
		}
	}
	for _, v := range vectors.Challenges {
		header, err := v.Prove(t.Context())
		switch {
		case (err != nil) != (v.Answer == nil):
			t.Errorf("%s: error %v", v.Name, err)
		case err == nil && decode(t, header)["answer"] != float64(*v.Answer),
			v.Header != "" && !reflect.DeepEqual(decode(t, header), decode(t, v.Header)):
			t.Errorf("%s: got %v", v.Name, decode(t, header))
		}
	}
}

func decode(t *testing.T, header string) (fields map[string]any) {
	data, err := base64.StdEncoding.DecodeString(header)
	if err = errors.Join(err, json.Unmarshal(data, &fields)); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestFindsAnyAnswerBelowTheDifficulty(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answer, difficulty := rapid.Int64Range(0, 5000).Draw(t, "answer"), rapid.Int64Range(-1, 5000).Draw(t, "difficulty")
		got, err := puzzle(strings.Repeat("s", rapid.IntRange(0, 300).Draw(t, "salt")), answer, difficulty).solve(context.Background())
		if (err == nil) != (answer < difficulty) || err == nil && got != answer {
			t.Fatalf("got %d, %v", got, err)
		}
	})
}

func TestRefusesWhatItCannotSolve(t *testing.T) {
	good := puzzle("salt", 1, 10)
	for want, p := range map[string]Puzzle{
		"unknown algorithm":   {Algorithm: "DeepSeekHashV2", Challenge: good.Challenge},
		"malformed challenge": {Algorithm: Algorithm, Challenge: "abcd"},
		"over the limit":      puzzle("salt", 1, 1<<40),
	} {
		if _, err := p.Prove(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := good.Prove(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("after a stop: %v", err)
	}
}

// BenchmarkTargetProofOfWork has the answer last, at the site's difficulty and at ten times that.
func BenchmarkTargetProofOfWork(b *testing.B) {
	for _, times := range []int64{1, 10} {
		b.Run(fmt.Sprintf("adapter/%dx", times), func(b *testing.B) {
			p := puzzle("0123456789abcdef0123", times*144_000-1, times*144_000)
			for b.Loop() {
				if _, err := p.Prove(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms")
		})
	}
}

func TestTheDifficultyMayBeFiftyMillion(t *testing.T) {
	for difficulty, fits := range map[int64]bool{50_000_000: true, 50_000_001: false} {
		if _, err := puzzle("salt", 1, difficulty).Prove(t.Context()); (err == nil) != fits || err != nil && !strings.Contains(err.Error(), "50000001") {
			t.Errorf("%d: %v", difficulty, err)
		}
	}
}
