package fulltext

import (
	"flag"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// finder indexes a text, and returns the snippet that a query gives, with the match in brackets.
type finder func(t rapid.TB, text, asked string) string

func withFinder(t *testing.T, use func(finder)) {
	err := withShard(filepath.Join(t.TempDir(), "索引 #1 100%.db"), func(s shard) error {
		var id int64
		use(func(t rapid.TB, text, asked string) string {
			q, err := parse(asked)
			if err != nil {
				return "refused"
			}
			id++
			if err := s.extend("log", func(add func(passage) error) (int64, error) { return id, add(passage{id: id, text: text}) }); err != nil {
				t.Fatal(err)
			}
			ids, err := s.match(q.expression(), math.MaxInt64, 1)
			if err != nil {
				t.Fatal(err)
			}
			if before, match, after, found := q.snippet(text); found && slices.Contains(ids, id) {
				return before + "[" + match + "]" + after
			}
			return ""
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsFound(t *testing.T) {
	long := strings.Repeat("0123456789", 5)
	withFinder(t, func(find finder) {
		for _, c := range [][3]string{
			{"今天敲木鱼积功德", "木鱼", "今天敲[木鱼]积功德"},
			{"今天敲木鱼积功德", "鱼", "今天敲木[鱼]积功德"},
			{"木头，鱼缸，木，鱼", "木鱼", ""},
			{"用Go写的服务", "go写", "用[Go写]的服务"},
			{"データベースを開く", "ベース", "データ[ベース]を開く"},
			{"İİ redeploy the Deployment", "deploy", "İİ redeploy the [Deploy]ment"},
			{"google", "go", ""},
			{"one two\n three", "three one", "one two [three]"},
			{"one two\n three", `"two three"`, "one [two three]"},
			{"one two three", "“one three”", ""},
			{"one two", "one OR four", ""},
			{"call max_steps(c++)", "steps -x*", ""},
			{"c, then c++", "c++", "c, then [c++]"},
			{long + "a", long + "a", "[" + long + "a]"},
			{long + "a", long + "b", ""},
			{long + " x " + long + long, "x", "…" + long[21:] + " [x] " + long + long[:39] + "…"},
			{"=>", "=>", "refused"},
		} {
			if got := find(t, c[0], c[1]); got != c[2] {
				t.Errorf("%q in %q: got %q, want %q", c[1], c[0], got, c[2])
			}
		}
	})
}

func TestAnyPieceBetweenSpacesIsFound(t *testing.T) {
	withFinder(t, func(find finder) {
		rapid.Check(t, func(t *rapid.T) {
			piece := rapid.String().Draw(t, "piece")
			if find(t, rapid.String().Draw(t, "before")+" "+piece+" "+rapid.String().Draw(t, "after"), piece) == "" {
				t.Fatal("not found")
			}
		})
	})
}
