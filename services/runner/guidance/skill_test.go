package guidance

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFrontMatterIsTakenAsWritten(t *testing.T) {
	var s skill
	if err := s.parse("---\nName: 2048\ndescription: >\n  Plays\n  the game.\nmeta: {a: [1]}\n---\nBody"); err != nil || s.Name != "2048" || s.Description != "Plays the game." || s.body != "Body" {
		t.Errorf("%+v, %v", s, err)
	}
}

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: a\ndescription: &x |\n  b\nother: *x\n---\nbody\n---\n")
	f.Add("--- \r\nDescription: '中: 文'\r\n---")
	f.Fuzz(func(t *testing.T, text string) {
		var s, again skill
		if err := s.parse(text); (again.parse(text) == nil) != (err == nil) || s.Skill != again.Skill {
			t.Fatalf("first %+v, then %+v", s.Skill, again.Skill)
		} else if err == nil && (s.Description == "" || !strings.HasSuffix(text, s.body)) {
			t.Fatalf("got %+v", s)
		}
		for _, field := range []string{s.Name, s.Description} { // each goes on a line of the system prompt
			if !utf8.ValidString(field) || strings.ContainsAny(field, "\r\n") || utf8.RuneCountInString(field) > maxField {
				t.Fatalf("got %q", field)
			}
		}
		want := strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
		if want == "" || len(want) > maxField {
			return
		}
		if err := s.parse("---\ndescription: " + strconv.QuoteToASCII(want) + "\n---\n" + text); err != nil || s.Description != want || s.body != text {
			t.Fatalf("came back as %+v, %v", s, err)
		}
	})
}
