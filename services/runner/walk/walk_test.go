package walk

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func write(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// listed returns the files below top that are not ignored.
func listed(t *testing.T, top, workspace string) (paths []string) {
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

func TestIgnoresWhatGitIgnores(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "core.excludesFile=", "-c", "core.ignoreCase=false"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git("init")
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/"} {
		for _, name := range []string{"x.go", "y.log", "ab", "{a,b}", "#c", "!d", ".e"} {
			write(t, filepath.Join(dir, folder+name), "")
		}
	}
	segment := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.go", "?.log", "a*", "[ab]", "[!a]*", "{a,b}", `\#c`, "#c", `\!d`, ".*"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "/", "!", "!/"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(segment, 1, 3).Draw(t, "path"), "/") +
			rapid.SampledFrom([]string{"\n", "\n", "/\n", "  \n", "\r\n"}).Draw(t, "end")
	})
	rapid.Check(t, func(r *rapid.T) {
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			write(t, filepath.Join(dir, file), strings.Join(rapid.SliceOfN(line, 0, 3).Draw(r, file), ""))
		}
		want := strings.FieldsFunc(git("ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		if got := listed(t, dir, dir); !slices.Equal(got, want) {
			r.Fatalf("got  %v\nwant %v", got, want)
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
