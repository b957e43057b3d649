package fulltext

import (
	"bytes"
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// sealed is a segment in which each text is a passage, with ids from 1.
func sealed(texts []string) []byte {
	d := newDraft(originOf("log"), 0)
	for i, text := range texts {
		d.add(passage{id: int64(i + 1), text: text})
	}
	return d.seal(int64(len(texts)))
}

func candidates(file []byte, q query) ([]int64, error) {
	s, err := readSegment(bytes.NewReader(file), 0)
	if err != nil {
		return nil, err
	}
	return (&matcher{phrases: q.phrases()}).match(s)
}

// find indexes a text, and returns the snippet that a query gives, with the match in brackets.
func find(t rapid.TB, text, asked string) string {
	q, err := parse(asked)
	if err != nil {
		return "refused"
	}
	ids, err := candidates(sealed([]string{text}), q)
	if err != nil {
		t.Fatal(err)
	}
	if before, match, after, found := q.snippet(text); found && len(ids) > 0 {
		return before + "[" + match + "]" + after
	}
	return ""
}

func TestWhatIsFound(t *testing.T) {
	long := strings.Repeat("0123456789", 5)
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
}

func TestAnyPieceBetweenSpacesIsFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.String().Draw(t, "piece")
		if find(t, rapid.String().Draw(t, "before")+" "+piece+" "+rapid.String().Draw(t, "after"), piece) == "" {
			t.Fatal("not found")
		}
	})
}

// naive searches with regular expressions and no index, and returns the ids that sealed would give.
func naive() func(texts []string, q query) []int64 {
	const alone = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー`
	single, word := regexp.MustCompile(`[`+alone+`]`), regexp.MustCompile(`[`+alone+`]|[\pL\p{Nd}]+`)
	spaced := func(text string) []string {
		found := word.FindAllString(single.ReplaceAllString(strings.ToLower(text), " $0 "), -1)
		for i, w := range found {
			for at := range w {
				if at >= maxWord {
					found[i] = w[:at]
					break
				}
			}
		}
		return found
	}
	return func(texts []string, q query) (ids []int64) {
		for i, text := range texts {
			have := " " + strings.Join(spaced(text), " ") + " "
			if !slices.ContainsFunc(q, func(term string) bool {
				want := spaced(term)
				if len(want) > 0 && utf8.RuneCountInString(want[len(want)-1]) < minPrefix {
					want = append(want, "")
				}
				return !strings.Contains(have, " "+strings.Join(want, " "))
			}) {
				ids = append(ids, int64(i+1))
			}
		}
		return ids
	}
}

// FuzzSearch has a passage for each line of a text. It also changes one byte of the
// index, which must then give the same answer or none.
func FuzzSearch(f *testing.F) {
	f.Add("今天敲木鱼积功德\n木，鱼\n鱼木木鱼\n木\n鱼", "木鱼", uint16(9))
	f.Add("Deploy failed: max_steps\nredeploy İt\ndeployment of c++", `dep "C++"`, uint16(tableEnd+3))
	f.Add("a a a b\na b a a\n"+strings.Repeat("é", 40), "“a a b” a", uint16(tableEnd+40))
	search := naive()
	f.Fuzz(func(t *testing.T, text, asked string, damage uint16) {
		q, err := parse(asked)
		if err != nil || !utf8.ValidString(text+" "+asked) { // JSON carries only UTF-8
			return
		}
		texts := strings.Split(text, "\n")
		file, want := sealed(texts), search(texts, q)
		if got, err := candidates(file, q); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v (%v), want %v", got, err, want)
		}
		file[int(damage)%len(file)] ^= 0x41
		if got, err := candidates(file, q); err == nil && !slices.Equal(got, want) {
			t.Fatalf("after damage: got %v, want %v", got, want)
		}
		for _, text := range texts {
			before, match, after, found := q.snippet(text)
			shown := strings.TrimPrefix(before, "…") + match + strings.TrimSuffix(after, "…")
			if found && (strings.ToLower(match) != q[0] || !strings.Contains(strings.Join(strings.Fields(text), " "), shown)) {
				t.Fatalf("%q has the snippet %q %q %q", text, before, match, after)
			}
		}
	})
}
