package pdftext

import (
	"strconv"
	"strings"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// glyphNames pairs the common names of the Adobe Glyph List with their text. The
// library's full table would cost every process of the stack 220 KB at its start.
const glyphNames = ` exclam ! quotedbl " numbersign # dollar $ percent % ampersand & quotesingle ' parenleft ( parenright ) asterisk *
 plus + comma , hyphen - period . slash / zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9 colon : semicolon ;
 less < equal = greater > question ? at @ bracketleft [ backslash \ bracketright ] asciicircum ^ underscore _ braceleft { bar |
 braceright } asciitilde ~ quoteleft ‘ quoteright ’ quotedblleft “ quotedblright ” endash – emdash — bullet • ellipsis … section §
 dagger † copyright © registered ® trademark ™ degree ° Euro € sterling £ yen ¥ germandbls ß ae æ AE Æ oe œ OE Œ oslash ø Oslash Ø
 dotlessi ı ff ff fi fi fl fl ffi ffi ffl ffl minus − plusminus ± multiply × divide ÷ periodcentered · lessequal ≤ greaterequal ≥
 notequal ≠ approxequal ≈ similar ∼ infinity ∞ element ∈ summation ∑ product ∏ integral ∫ radical √ partialdiff ∂ prime ′
 arrowleft ← arrowright → alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ
 sigma σ tau τ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω grave ` + "` "

// loadEncoding reads what the bytes of a simple font mean, as far as ToUnicode does not say.
func (f *font) loadEncoding(encoding pdf.Value) {
	table := charmap.Windows1252
	if encoding.Name() == "MacRomanEncoding" || encoding.Key("BaseEncoding").Name() == "MacRomanEncoding" {
		table = charmap.Macintosh
	}
	for c := range 256 {
		f.unicode[c] = string(table.DecodeByte(byte(c)))
	}
	differences, c := encoding.Key("Differences"), 0
	for i := range differences.Len() {
		entry := differences.Index(i)
		if entry.Kind() == pdf.Integer {
			c = int(entry.Int64())
			continue
		}
		if text := glyphText(entry.Name()); text != "" {
			f.unicode[c] = text
		}
		c++
	}
}

// glyphText is what a glyph's name stands for, or "" if that is unknown.
func glyphText(name string) string {
	name, _, _ = strings.Cut(name, ".") // a.sc is a kind of a
	if first, rest, joined := strings.Cut(name, "_"); joined {
		return glyphText(first) + glyphText(rest)
	}
	if len(name) <= 1 {
		return name
	}
	if name == "space" {
		return " "
	}
	if _, after, found := strings.Cut(glyphNames, " "+name+" "); found {
		return after[:strings.IndexAny(after, " \n")]
	}
	if hex, ok := strings.CutPrefix(name, "uni"); ok {
		if r, err := strconv.ParseUint(hex, 16, 16); err == nil {
			return string(rune(r))
		}
	}
	accents := map[string]string{
		"grave": "\u0300", "acute": "\u0301", "circumflex": "\u0302", "tilde": "\u0303",
		"dieresis": "\u0308", "ring": "\u030a", "caron": "\u030c", "cedilla": "\u0327",
	}
	if accent, ok := accents[name[1:]]; ok {
		return norm.NFC.String(name[:1] + accent)
	}
	return ""
}
