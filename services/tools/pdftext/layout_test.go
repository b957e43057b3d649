package pdftext

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// anyLayout draws strings among any operators with any operands, beside a font
// with any tables. The layout may add spaces, but no letter is lost or moved.
func anyLayout(t *rapid.T) {
	operand := rapid.SampledFrom(strings.Fields("0 1 -1 12 .5 -300 1000 65535 99999999999 -99999999999 /Name [] [1] [<0041>] <> <01> <0002> <ffff> <d800> <ffffffff> <<>> null"))
	some := func(label string) string { return strings.Join(rapid.SliceOfN(operand, 0, 7).Draw(t, label), " ") }
	content, want := "/Latin 10 Tf ", ""
	for _, op := range rapid.SliceOfN(rapid.SampledFrom(strings.Fields(`Tj TJ ' " q Q cm BT ET Tm Td TD T* TL Tc Tw Tz Do BDC EMC re Odd`)), 1, 20).Draw(t, "operators") {
		word := rapid.StringMatching(`[a-z]{1,3}`).Draw(t, "word")
		switch op {
		case "Tj", "'", `"`:
			content, want = content+fmt.Sprintf("(%s) %s ", word, op), want+word
		case "TJ":
			content, want = content+fmt.Sprintf("[%d (%s)] TJ ", rapid.Int().Draw(t, "kerning"), word), want+word
		case "Odd":
			content += "q /Odd 9 Tf <> Tj Q "
		default:
			content += some("operands") + " " + op + " "
		}
	}
	_, got, err := Extract(file(
		"<</Type/Pages/Kids[3 0 R]>>",
		"<</Type/Page/Contents 4 0 R/Resources<</Font<</Latin<</Subtype/Type1>>/Odd<</Subtype/Type0/ToUnicode 5 0 R/DescendantFonts[<</W["+some("widths")+"]>>]>> >> >> >>",
		stream("", content+"(z) Tj /Odd 9 Tf <000000010002ffff> Tj"),
		stream("", "1 beginbfchar "+some("chars")+" endbfchar 1 beginbfrange "+some("ranges")+" endbfrange"),
	))
	letters := strings.Join(strings.Fields(strings.TrimPrefix(got, "[Page 1]\n")), "")
	if err != nil || !strings.HasPrefix(letters, want+"z") || strings.Contains(got, "could not") ||
		strings.ContainsFunc(letters, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }) {
		t.Fatalf("%s\ngave %q, %v", content, got, err)
	}
}

func TestAnyLayoutKeepsItsLetters(t *testing.T) { rapid.Check(t, anyLayout) }

func FuzzLayout(f *testing.F) {
	f.Add([]byte(strings.Repeat("a page of text, \x00\xff\x80\x07", 100)))
	f.Fuzz(rapid.MakeFuzz(anyLayout))
}
