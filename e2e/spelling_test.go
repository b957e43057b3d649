//go:build unix

package e2e

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestGlobTakesRealNamesAsTheyAreSpelled(t *testing.T) {
	s := newStack(t)
	for _, name := range []string{"项目 [1]/app/[id]/页.tsx", "项目 [1]/app/[slug].tsx", "a/x.go", "b/x.go"} {
		s.write(name, "木鱼\n")
	}
	s.up()
	for pattern, want := range map[string]string{
		s.at("项目 [1]") + "/**/页.*":  "项目 [1]/app/[id]/页.tsx\n",
		"项目 [1]/app/[id]/*.tsx":     "项目 [1]/app/[id]/页.tsx\n",
		"项目 [[]1]/app/[[]id]/*.tsx": "项目 [1]/app/[id]/页.tsx\n",
		"项目 [1]/app/[slug].tsx":     "项目 [1]/app/[slug].tsx\n",
		"[ab]/*.go":                 "a/x.go\nb/x.go\n",
	} {
		wantEqual(t, pattern, s.use(event.OK, "glob", object{"pattern": pattern}), want)
	}
	found := s.use(event.OK, "grep", object{"pattern": "木鱼", "path": "项目 [1]/app/[id]/*.tsx"})
	wantEqual(t, "grep", found, "项目 [1]/app/[id]/页.tsx:1:木鱼\n")
}

func TestAFileInGBKIsNeitherConvertedNorPassedOverInSilence(t *testing.T) {
	const gbk = "echo \xd6\xd0\xce\xc4\r\n"
	s := newStack(t)
	s.write("旧.bat", gbk)
	s.write("新.txt", "中文\n")
	s.up()
	wantText(t, s.use(event.Failed, "write", object{"path": "旧.bat", "content": "echo 木鱼\n"}), "must be ASCII")
	wantEqual(t, "the file", s.read("旧.bat"), gbk)
	wantText(t, s.use(event.OK, "grep", object{"pattern": "中文"}), "新.txt:1:中文\n", "only ASCII can match: 1.")
	wantText(t, s.use(event.OK, "grep", object{"pattern": `\p{Han}`, "path": "旧.bat"}), "only ASCII can match: 1.")
	wantEqual(t, "a search for ASCII", s.use(event.OK, "grep", object{"pattern": "echo"}), "旧.bat:1:echo \ufffd\n")
}
