package linematch

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "5000") }

// agree compares the lines found with those that package regexp finds.
func agree(t interface{ Fatalf(string, ...any) }, expr, text string) {
	re, refused := regexp.Compile(expr)
	p, err := Compile(expr)
	if (err == nil) != (refused == nil) {
		t.Fatalf("%q: %v, but regexp says %v", expr, err, refused)
	} else if err != nil {
		return
	}
	var got, want []int
	at := 0
	for line := range strings.Lines(text) {
		if re.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, at)
		}
		at += len(line)
	}
	for line := range p.Matcher().Lines([]byte(text)) {
		got = append(got, line.Offset)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: got lines at %v, want %v", expr, text, got, want)
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	joined := func(most int, pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), func(s []string) string { return strings.Join(s, "") })
	}
	letters := []string{"a", "Q", "q", "zq", "k", "s", "\u212a", "\u017f", "é", "É", "中", "\ufffd", " ", "_"}
	letters = append(letters, "sk_a", "SK_A")
	exprs := joined(6, append(letters, "(?i)", "(?m)", "(?s)", "(a|Q)", "(zq|中)", "|", "*", "+", "?", "{2}", ".", "^", "$", `\b`, `\B`, `\w`, `\s`, `\n`, "[^a]", `\pL`)...)
	texts := joined(40, append(letters, "\n", "\n", "\r\n", "\xff", "\xe4", "K", "Z")...)
	rapid.Check(t, func(t *rapid.T) { agree(t, exprs.Draw(t, "expr"), texts.Draw(t, "text")) })
}

func TestAPatternWithTooManyStatesStaysRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := make([]byte, 30_000)
	for i := range text {
		if text[i] = "ab"[random.IntN(2)]; i%100 == 0 {
			text[i] = '\n'
		}
	}
	agree(t, "a[ab]{20}$", string(text))
}

func FuzzAgreesWithRegexp(f *testing.F) {
	for _, expr := range []string{"(?i)session", `^\s*func\b`, "TODO|中文$", `[^a]{2,}\B`, `(?m)^$|\x{fffd}`} {
		f.Add(expr, "a Seſſion\r\n\tfunc TODO\n\n\xff中文")
	}
	f.Fuzz(func(t *testing.T, expr, text string) {
		if len(expr) <= 100 {
			agree(t, expr, text)
		}
	})
}
