package files

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/runner/text"
)

// The checks here refuse changes that would do damage which a model cannot see.

// checkRecipes refuses spaces where a makefile needs a tab.
func checkRecipes(d document, content string) error {
	name := strings.ToLower(filepath.Base(d.path))
	if name != "makefile" && name != "gnumakefile" && filepath.Ext(name) != ".mk" {
		return nil
	}
	had := spacedRecipes(d.text)
	for _, line := range spacedRecipes(content) {
		if !slices.Contains(had, line) {
			return refuse("spaces_for_tab", "make needs a tab before a recipe, but the line %q starts with spaces; send a tab", clip(line, 200))
		}
	}
	return nil
}

// spacedRecipes returns the lines that follow a rule or a recipe, start with a space, and are nothing else that make knows.
func spacedRecipes(makefile string) (found []string) {
	const directives = " ifeq ifneq ifdef ifndef else endif define endef include -include export override "
	inRule, continued, defining := false, false, false
	for line := range strings.SplitSeq(text.LF(makefile), "\n") {
		words, wasContinued := strings.Fields(line), continued
		continued = strings.HasSuffix(line, `\`)
		if wasContinued || len(words) == 0 || line[0] == '\t' || words[0][0] == '#' {
			continue
		}
		before, after, rule := strings.Cut(line, ":")
		switch {
		case defining || strings.Contains(directives, " "+words[0]+" "):
			inRule, defining = false, words[0] == "define" || defining && words[0] != "endef"
		case inRule && line[0] == ' ' && (len(words) < 2 || !strings.HasSuffix(words[1], "=")):
			found = append(found, line)
		default:
			inRule = rule && !strings.Contains(before, "=") && !strings.HasPrefix(strings.TrimLeft(after, ":"), "=")
		}
	}
	return found
}

// checkLostBytes refuses to store the U+FFFD that read shows in place of a file's own bytes.
func checkLostBytes(d document, content string) error {
	if strings.Count(content, "\ufffd") > strings.Count(d.text, "\ufffd") && !utf8.ValidString(d.text) {
		return refuse("encoding", "the file has bytes that are not UTF-8, and \ufffd would replace them; edit the text around them instead")
	}
	return nil
}

// wide reports whether r is a character beyond ASCII, and no stand-in for other bytes.
func wide(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }

// checkEncoding protects a file in an encoding such as GBK or Latin-1.
func checkEncoding(view string, found []int, old, next string) error {
	if utf8.ValidString(view) {
		return nil
	}
	// GBK can pass for UTF-8 in pairs of bytes, but seldom in threes, as Chinese in UTF-8 is.
	foreign := 0
	for _, r := range view {
		if r == utf8.RuneError {
			foreign++
		} else if wide(r) {
			foreign -= utf8.RuneLen(r) - 2
		}
	}
	if foreign > 0 && strings.ContainsFunc(next, wide) && !strings.ContainsFunc(old, wide) {
		return refuse("encoding", `the file is not UTF-8, so new text must be ASCII; or convert the file first, as with iconv`)
	}
	// In GBK, Big5 and Shift JIS, the second byte of a character may be an ASCII letter.
	for _, at := range found {
		lead := at
		for lead > 0 && view[lead-1] >= utf8.RuneSelf {
			lead--
		}
		if len(found) > 1 && old[0] >= '@' && (at-lead)%2 == 1 && !utf8.ValidString(view[lead:at]) {
			return refuse("encoding", `the file is not UTF-8, and the match at %s may be half of a character; edit one place at a time`,
				lineNumbers(view, []int{at}))
		}
	}
	return nil
}
