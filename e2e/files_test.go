//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// use calls a tool as the user, on a stack that is up, and wants the outcome.
func (s *stack) use(want event.Outcome, name string, args object) string {
	s.t.Helper()
	reply := do(s, api.RunTool, api.RunRequest{Tool: name, Args: event.JSON(args), Cwd: s.dir})
	if reply.Outcome != want {
		s.t.Fatalf("%s %.300s: %s, want %s\n%s", name, event.JSON(args), reply.Outcome, want, reply.Output)
	}
	return reply.Output
}

func (s *stack) at(name string) string { return filepath.Join(s.dir, name) }

func (s *stack) modeOf(name string) fs.FileMode {
	info, err := os.Lstat(s.at(name))
	s.must(err)
	return info.Mode()
}

func replacing(path, old, next string) object { return object{"path": path, "old": old, "new": next} }

func utf16le(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestEditChangesOnlyWhatItIsAskedTo(t *testing.T) {
	s := newStack(t).up()
	for _, c := range []struct{ name, content, old, next, want string }{
		{"F1 crlf", "a\r\nb\r\n", "a\nb", "a\nX\nb", "a\r\nX\r\nb\r\n"},
		{"F1 mixed", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nb\nC\nd", "a\r\nb\nC\r\nd\n"},
		{"F1 crlf sent", "a\nb\n", "a\r\nb", "a\r\nX\r\nb", "a\nX\nb\n"},
		{"F1 last line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"F2 bom", "\ufeffa\n", "a", "b", "\ufeffb\n"},
		{"F2 bom sent", "\ufeffa\n", "\ufeffa", "\ufeffb", "\ufeffb\n"},
		{"F4 gbk", "x = 1 // \xd6\xd0\xce\xc4\r\n", "x = 1", "x = 2", "x = 2 // \xd6\xd0\xce\xc4\r\n"},
		{"F4 latin-1", "caf\xe9\nold\n", "old", "new", "caf\xe9\nnew\n"},
		{"F4 utf-16", utf16le("a\r\nb\r\n"), "a\nb", "a\nX\nb", utf16le("a\r\nX\r\nb\r\n")},
		{"中文 $1", "价格: 1\n", "价格: 1", "价格: $1 \\n", "价格: $1 \\n\n"},
	} {
		s.write(c.name, c.content)
		wantEqual(t, c.name, s.tool("edit", replacing(c.name, c.old, c.next)).Outcome, event.OK)
		wantEqual(t, c.name, s.read(c.name), c.want)
	}

	for _, content := range []string{"c\n", "\ufeffc\n"} {
		s.use(event.OK, "write", object{"path": "F2 bom", "content": content})
		wantEqual(t, "F2 overwritten", s.read("F2 bom"), "\ufeffc\n")
	}
	s.use(event.OK, "write", object{"path": "F4 utf-16", "content": "z\n"})
	wantEqual(t, "UTF-16 overwritten", s.read("F4 utf-16"), utf16le("z\r\n"))
	wantEqual(t, "UTF-16 read", s.use(event.OK, "read", object{"path": "F4 utf-16"}), "1\tz\n")
	wantText(t, s.use(event.OK, "read", object{"path": "F4 latin-1"}), "1\tcaf\ufffd\n", "not UTF-8")
	wantText(t, s.use(event.Failed, "write", object{"path": "F4 latin-1", "content": "caf\ufffd\n"}), "would replace them")
	wantText(t, s.use(event.Failed, "edit", replacing("F4 gbk", "x = 2", "x = '中'")), "must be ASCII")
	s.write("trail", "a \x81a\n")
	wantText(t, s.use(event.Failed, "edit", object{"path": "trail", "old": "a", "new": "b", "all": true}), "half of a character")

	s.write("all", "x x\r\nx\n")
	wantText(t, s.use(event.OK, "edit", object{"path": "all", "old": "x", "new": "y\nz", "all": true}), "lines 1, 2")
	wantEqual(t, "all", s.read("all"), "y\r\nz y\r\nz\r\ny\nz\n")
}

func TestEditNeverPutsSpacesForAMakefilesTabs(t *testing.T) { // F3
	s := newStack(t).up()
	const makefile = "CC = cc\n\nall: a\n\t$(CC) a.c \\\n    -o a\nifdef X\n  Y = 1\nendif\n"
	s.write("Makefile", makefile)
	out := s.use(event.Failed, "edit", replacing("Makefile", "all: a\n    $(CC) a.c", "all: a\n    $(CC) b.c"))
	wantText(t, out, "tabs", "line 3:\nall: a\n\t$(CC) a.c \\")
	wantText(t, s.use(event.Failed, "edit", replacing("Makefile", "all: a", "all: a\n    echo hi")), "needs a tab")
	wantText(t, s.use(event.Failed, "write", object{"path": "Makefile", "content": "all:\n    cc a.c\n"}), "needs a tab")
	wantEqual(t, "the makefile", s.read("Makefile"), makefile)
	s.use(event.OK, "edit", replacing("Makefile", "    -o a\nifdef X\n  Y = 1", "    -o b\nifdef X\n  Y = 2"))
}

func TestModesAndLinksAreKept(t *testing.T) { // F5
	s := newStack(t).up()
	for name, mode := range map[string]fs.FileMode{"script": 0o755, "secret": 0o600, "shared": 0o666} {
		s.write(name, "a\n")
		s.must(os.Chmod(s.at(name), mode))
		s.must(os.Symlink(name, s.at(name+".link")))
		s.use(event.OK, "edit", replacing(name, "a", "b"))
		s.use(event.OK, "write", object{"path": name + ".link", "content": "c\n"})
		wantEqual(t, name, s.read(name), "c\n")
		wantEqual(t, "mode of "+name, s.modeOf(name), mode)
		wantEqual(t, "the link", s.modeOf(name+".link").Type(), fs.ModeSymlink)
	}
	entries, _ := os.ReadDir(s.dir)
	wantEqual(t, "files in the folder", len(entries), 6)
}

func TestConfinedFileToolsStayInside(t *testing.T) { // and the end of F5
	s := newStack(t)
	s.write("../outside/file", "outside\n")
	s.write("../home/note", "canary\n")
	s.write(".git/hooks/keep", "")
	for link, target := range map[string]string{"out": "../outside/file", "dir": "../outside", "dangling": "../outside/new", "home": "../home", "note": "../home/note"} {
		s.must(os.Symlink(target, s.at(link)))
	}
	refused := []call{
		{"edit", replacing("out", "outside", "x")},
		{"read", object{"path": "note"}}, {"read", object{"path": "home/note"}}, {"read", object{"path": "../home/note"}},
		{"grep", object{"pattern": "can", "path": "home"}}, {"grep", object{"pattern": "can", "path": "note"}},
		{"grep", object{"pattern": "can", "path": "home/*"}}, {"glob", object{"pattern": "home/*"}},
	}
	for _, path := range []string{"out", "dir/file", "dir/new/new", "dangling", "../outside/new", "new/../../outside/new", s.at("../outside/new"), "note", ".git/hooks/pre-commit"} {
		refused = append(refused, call{"write", object{"path": path, "content": "x"}})
	}
	s.model.play(reply{calls: refused}, reply{calls: []call{
		{"read", object{"path": "out"}}, {"grep", object{"pattern": "canary|outside", "path": ".."}},
		{"glob", object{"pattern": "../**/note"}}, {"write", object{"path": "in/side", "content": "x"}},
	}})
	s.ok("run", "--mode", "auto", "try")

	var codes []string
	for _, result := range all[event.ToolFinished](s) {
		codes = append(codes, result.Code)
	}
	wantEqual(t, "codes", strings.Join(codes, ","), strings.Repeat("sandbox,", len(refused))+",,,")
	results := s.model.lastRequest().texts("tool")[len(refused):]
	wantEqual(t, "grep", results[1], filepath.Dir(s.dir)+"/outside/file:1:outside\n")
	wantEqual(t, "glob", results[2], s.at("note")+"\n")
	entries, _ := os.ReadDir(s.at("dir"))
	wantEqual(t, "outside", fmt.Sprint(len(entries), s.read("out"), s.read("note"), s.read("in/side")), "1outside\ncanary\nx")
}

func TestAFileChangedSinceItWasReadIsNotOverwritten(t *testing.T) {
	s := newStack(t)
	s.write("a", "one\n")
	s.model.play(calls("read", object{"path": "a"}), calls("write", object{"path": "b", "content": "one\ntwo\n"}))
	s.ok("run", "look")
	s.write("a", "one\nthe user's\n")
	s.write("b", "one\ntwo\nthe user's\n")

	// The stack has stopped meanwhile.
	s.model.play(calls("write", object{"path": "./a", "content": "x"}), calls("edit", replacing("a", "one", "1")),
		calls("edit", replacing("b", "one", "1")), calls("write", object{"path": "b", "content": "x"}),
		calls("read", object{"path": "a"}), calls("edit", replacing("a", "one", "1")), calls("edit", replacing("a", "1", "uno")))
	s.ok("run", "--continue", "change")
	var codes []string
	for _, result := range all[event.ToolFinished](s)[2:] {
		codes = append(codes, result.Code)
	}
	wantEqual(t, "codes", strings.Join(codes, ","), "stale,stale,,stale,,,")
	wantEqual(t, "the files", s.read("a")+s.read("b"), "uno\nthe user's\n1\ntwo\nthe user's\n")
}

func TestAForkDoesNotOverwriteWhatChangedSinceItsOriginalRead(t *testing.T) {
	s := newStack(t)
	s.write("a", "one\n")
	s.model.play(calls("read", object{"path": "a"}))
	s.ok("run", "look", strings.Repeat("x", 70_000)) // its past is a blob
	fork := strings.TrimSpace(s.ok("sessions", "fork", s.events()[0].Session))
	s.write("a", "the user's\n")
	s.model.play(calls("write", object{"path": "a", "content": "x"}))
	s.ok("run", "--session", fork, "change")
	wantText(t, s.model.lastRequest().last(), "has changed since")
	wantEqual(t, "a", s.read("a"), "the user's\n")
}

func TestFileToolsRefuseBadInput(t *testing.T) {
	s := newStack(t).up()
	s.write("main.go", "x\naaa\nx\n")
	s.write("binary", "a\x00b")
	s.write("huge", "")
	s.write("locked", "a")
	s.must(os.Chmod(s.at("locked"), 0o444))
	s.must(os.Truncate(s.at("huge"), 1<<30))
	s.must(syscall.Mkfifo(s.at("pipe"), 0o600))
	s.must(os.Symlink("loop", s.at("loop")))
	for path, want := range map[string]string{
		"binary": "binary file", "huge": "larger than 16 MiB", "pipe": "not a regular file", ".": "is a folder",
		"loop": "links", "main.go/x": "not a directory", "": "is empty", "a\x00b": "invalid",
	} {
		wantText(t, s.use(event.Failed, "read", object{"path": path}), want)
		wantText(t, s.use(event.Failed, "write", object{"path": path, "content": "x"}), want)
		wantText(t, s.use(event.Failed, "edit", replacing(path, "a", "b")), want)
	}
	for _, c := range []struct {
		tool string
		args object
		want string
	}{
		{"read", object{"path": "Main.js"}, "did you mean main.go?"},
		{"read", object{"path": "no/such"}, "no such file"},
		{"read", object{"path": "main.go", "offset": 9}, "ends at line 3"},
		{"read", object{"path": "main.go", "limit": -1}, "negative"},
		{"write", object{"path": "main.go"}, `"content" is required`},
		{"write", object{"path": "new/", "content": ""}, "names a folder"},
		{"write", object{"path": "locked", "content": ""}, "read-only"},
		{"edit", replacing("main.go", "x", "y"), `edit main.go: "old" matches 2 places (lines 1, 3); add context or set all=true`},
		{"edit", replacing("main.go", "aa", "b"), "matches 2 places"},
		{"edit", replacing("main.go", "absent", "y"), "not in the file"},
		{"edit", replacing("main.go", "", "y"), "is empty"},
		{"edit", replacing("main.go", "aaa", "aaa"), "the same"},
		{"edit", replacing("absent", "x", "y"), "no such file"},
		{"glob", object{"pattern": "[a"}, "unclosed"},
		{"glob", object{"pattern": "absent/*"}, "no such file or folder"},
		{"grep", object{"pattern": "f(x"}, "missing closing )"},
		{"grep", object{"pattern": "a", "path": "absent"}, "no such file"},
		{"grep", object{"pattern": "a", "path": "pipe"}, "not a regular file"},
		{"grep", object{"pattern": "a", "path": "binary"}, "binary file"},
	} {
		wantText(t, s.use(event.Failed, c.tool, c.args), c.want)
	}
	wantEqual(t, "grep among them", s.use(event.OK, "grep", object{"pattern": "aa|b"}), "main.go:2:aaa\n")
	wantEqual(t, "checkpoints", len(all[event.CheckpointRecorded](s)), 0)
	wantEqual(t, "main.go", s.read("main.go"), "x\naaa\nx\n")
}

func TestReadGoesPageByPage(t *testing.T) {
	s := newStack(t).up()
	s.write("long", strings.Repeat("line\r\n", 2500))
	s.write("wide", strings.Repeat(strings.Repeat("中", 1000)+"\n", 100))
	s.write("empty", "")
	wantText(t, s.use(event.OK, "read", object{"path": "long"}), "\n2000\tline\n[Lines 1 to 2000 of 2500. Go on with offset=2001.]")
	wantEqual(t, "the end", s.use(event.OK, "read", object{"path": "long", "offset": 2499, "limit": 5}), "2499\tline\n2500\tline\n")
	wantText(t, s.use(event.OK, "read", object{"path": "wide"}), "中… [cut: the line has 3000 bytes]", "Lines 1 to 25 of 100")
	wantText(t, s.use(event.OK, "read", object{"path": "empty"}), "empty")
}

func TestGlobAndGrep(t *testing.T) {
	s := newStack(t).up()
	s.write(".gitignore", "\ufeffbuild/\r\n*.log\r\n!keep.log\r\n")
	for _, name := range []string{"a.go", "src/b.go", "src/c.log", "keep.log", ".github/ci.yml", "build/d.go", "node_modules/e.go", ".git/f.go"} {
		s.write(name, "one\r\nNeedle\r\n")
	}
	s.write("wide.txt", utf16le("one\r\nNeedle\r\n"))
	for pattern, want := range map[string]string{
		"**/*.go": "a.go src/b.go", "./*.{go,log}": "a.go keep.log", "src/*": "src/b.go", "*/": ".github/ src/",
		"build/**": "build/d.go", "src/c.log": "src/c.log", s.dir + "/src/**": "src/b.go",
	} {
		wantEqual(t, pattern, strings.Join(strings.Fields(s.use(event.OK, "glob", object{"pattern": pattern})), " "), want)
	}
	for path, want := range map[string]string{
		"": ".github/ci.yml a.go keep.log src/b.go wide.txt", "src": "src/b.go", "*.go": "a.go src/b.go", "src/c.log": "src/c.log", "build": "build/d.go",
	} {
		got := s.use(event.OK, "grep", object{"pattern": "(?i)^needle$", "path": path})
		wantEqual(t, "grep in "+path, strings.ReplaceAll(got, ":2:Needle\n", " "), want+" ")
	}
	wantText(t, s.use(event.OK, "grep", object{"pattern": "absent"}), "No lines match")

	for i := range 700 {
		s.write(fmt.Sprintf("many/%d/%03d", i%7, i), "x\n")
	}
	wantText(t, s.use(event.OK, "glob", object{"pattern": "many/**"}), "many/0/000\n", "many/1/694\n[The first 200 of 700 paths")
	wantText(t, s.use(event.OK, "grep", object{"pattern": "x", "path": "many"}), "many/1/694:1:x\n[The first 200 of 700 lines")
	s.write("big", strings.Repeat("filler\n", 100_000)+strings.Repeat("y", 1<<20)+"end\nend")
	wantEqual(t, "across chunks", s.use(event.OK, "grep", object{"pattern": "end$", "path": "big"}), "big:100001:…"+strings.Repeat("y", 157)+"end\nbig:100002:end\n")
}
