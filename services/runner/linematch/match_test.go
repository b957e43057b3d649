package linematch

import (
	"context"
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
	for line := range p.Matcher().Lines(context.Background(), []byte(text)) {
		got = append(got, line.Offset)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: got lines at %v, want %v", expr, text, got, want)
	}
}

// Each letter needs a new and larger state, so the whole line would take hours.
func TestASlowLineEndsWithItsContextAndHoldsLittle(t *testing.T) {
	p, _ := Compile(strings.Repeat("[ab]{1000}", 400) + "[cd]")
	m, line := p.Matcher(), []byte(strings.Repeat("a", 1<<20))
	ctx, cancel := context.WithCancel(t.Context())
	for range m.Lines(ctx, line[:1900]) {
		t.Error("a match")
	}
	if m.held > maxHeld+1900 {
		t.Errorf("its states hold %d instructions", m.held)
	}
	cancel()
	for range m.Lines(ctx, line) {
		t.Error("a match")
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
