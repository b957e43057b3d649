package walk

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/runner/text"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func write(t testing.TB, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// listed returns the files below top that are not ignored.
func listed(t testing.TB, top, workspace string) (paths []string) {
	root, err := os.OpenRoot(top)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	var mu sync.Mutex
	if err := (Walker{
		Rules: Above(top, workspace), Hidden: func(string) bool { return false }, Unreadable: func(rel string) { t.Error("unreadable:", rel) },
		Visit: func(e Entry) (bool, error) {
			mu.Lock()
			defer mu.Unlock()
			if !e.IsDir() && !e.Ignored() {
				paths = append(paths, e.Rel)
			}
			return !e.Ignored(), nil
		},
	}).Walk(t.Context(), root, top); err != nil {
		t.Fatal(err)
	}
	slices.Sort(paths)
	return paths
}

// besideGit makes a repository, and returns a check that git and Walk list the same once it has these ignore files.
func besideGit(t testing.TB) func(t testing.TB, top, nested, exclude string) error {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	git := func(t testing.TB, args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "core.excludesFile=", "-c", fmt.Sprint("core.ignoreCase=", fold("A") == "a")}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git(t, "init")
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/"} {
		for _, name := range []string{"x.go", "y.log", "ab", "{a,b}", "#c", "!d", ".e", "[a]", "a b", "1", "-"} {
			write(t, filepath.Join(dir, folder+name), "")
		}
	}
	return func(t testing.TB, top, nested, exclude string) error {
		for file, content := range map[string]string{".gitignore": top, "a/.gitignore": nested, ".git/info/exclude": exclude} {
			write(t, filepath.Join(dir, file), content)
		}
		want := strings.FieldsFunc(git(t, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		if got := listed(t, dir, dir); !slices.Equal(got, want) {
			return fmt.Errorf("got  %v\nwant %v", got, want)
		}
		return nil
	}
}

func FuzzIgnoresWhatGitIgnores(f *testing.F) {
	for _, rules := range []string{
		"*.log\r\n!/a/*.log\n", "\ufeff/a/**/b/\n", "**/[!a]?\n", "a\\ b  \n\\#c\n", "\\{a,b\\}\n", "[[:digit:]]\n", "[]a[]a]\n", "a/***\n", "[a-]\n", "a**\n", "a//\n",
	} {
		f.Add(rules, "")
		f.Add("*b*", "!"+rules)
	}
	agree := besideGit(f)
	// Git takes a class byte by byte, and knows no UTF-16. Against its manual, it lets "a**/b" cross folders, and "**\/" not match none.
	unlikeGit := regexp.MustCompile(`[\x00\x{fffd}]|\[.*[^[:ascii:]]|[^/*\n]\*\*+(/|\s*$|\s*\n)|\*\*\\/`)
	f.Fuzz(func(t *testing.T, top, nested string) {
		if unlikeGit.MatchString(top + "\n" + nested) {
			return
		}
		if err := agree(t, top, nested, ""); err != nil {
			t.Fatal(err)
		}
	})
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	agree := besideGit(t)
	segment := rapid.SampledFrom([]string{
		"a", "b", "*", "**", "***", "*.go", "?.log", "a*", "[ab]", "[!a]*", "{a,b}", `\#c`, "#c", `\!d`, ".*",
		"[z-a]", "[+-1]", "[]-a]*", `[\[]*`, "[[:punct:]a]*", "[[:no:]a]", "[a", `a\`, "[a/]", "",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/", "!", "!/"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(segment, 1, 3).Draw(t, "path"), "/") +
			rapid.SampledFrom([]string{"\n", "\n", "/\n", "  \n", "\r\n"}).Draw(t, "end")
	})
	rapid.Check(t, func(r *rapid.T) {
		file := func(name string) string { return strings.Join(rapid.SliceOfN(line, 0, 3).Draw(r, name), "") }
		if err := agree(t, file("top"), file("nested"), file("exclude")); err != nil {
			r.Fatal(err)
		}
	})
}

func TestAFolderInheritsRulesUnlessTheyIgnoreIt(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".gitignore"), "*.log\n/src/gen.go\nbuild\n")
	for _, name := range []string{"src/a.go", "src/gen.go", "src/a.log", "build/a.log"} {
		write(t, filepath.Join(dir, name), "")
	}
	check := func(folder, workspace, want string) {
		t.Helper()
		if got := strings.Join(listed(t, filepath.Join(dir, folder), filepath.Join(dir, workspace)), " "); got != want {
			t.Errorf("%s in %s: got %q, want %q", folder, workspace, got, want)
		}
	}
	check("src", ".", "a.go")
	check("build", ".", "a.log")
	check("src", "src", "a.go a.log gen.go")
	write(t, filepath.Join(dir, ".git", "HEAD"), "")
	check("src", "src", "a.go")
}

func TestAnIgnoreFileAsPeopleSaveIt(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "日志.log"), "")
	for _, encoding := range []text.Encoding{text.Plain, text.UTF8, text.UTF16LE, text.UTF16BE} {
		write(t, filepath.Join(dir, ".gitignore"), string(encoding.Encode("日?.log \r\n\r\n.gitignore")))
		if got := listed(t, dir, dir); len(got) > 0 {
			t.Errorf("%q: %v", encoding, got)
		}
	}
}
