package install

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/plugin"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func newStore(dir string) *Store { return &Store{cfg: config.Default(home.Dir(dir))} }

func TestNoStagedLinkLeadsOutside(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	path := func(parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(p []string) string { return strings.Join(p, "/") })
	}
	rapid.Check(t, func(r *rapid.T) {
		dir, _ := os.MkdirTemp(root, "")
		from := filepath.Join(dir, "kit")
		_ = os.MkdirAll(filepath.Join(from, "a", ".git"), 0o700)
		_ = os.WriteFile(filepath.Join(dir, "secret"), nil, 0o600)
		_ = os.WriteFile(filepath.Join(from, plugin.ManifestFile), []byte("name = 'kit'"), 0o600)
		for range rapid.IntRange(1, 3).Draw(r, "links") {
			start := rapid.SampledFrom([]string{"", from + "/"}).Draw(r, "start")
			_ = os.Symlink(start+path(".", "..", "a", "b", "kit", "secret", ".git").Draw(r, "target"), filepath.Join(from, path("a", "b").Draw(r, "link")))
		}
		p, err := newStore(filepath.Join(dir, "home")).Stage(t.Context(), from)
		if err != nil {
			if !strings.Contains(err.Error(), "not in the plugin") {
				r.Fatal(err)
			}
			return
		}
		_ = filepath.WalkDir(p.Root(), func(path string, _ fs.DirEntry, _ error) error {
			if target, err := filepath.EvalSymlinks(path); err == nil && !strings.HasPrefix(target, p.Root()) {
				r.Fatalf("%s leads to %s", path, target)
			}
			return nil
		})
	})
}

func TestARepositoryOfABillionFilesIsNotCheckedOut(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	run := func(input string, args ...string) string {
		cmd := git(t.Context(), append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.org"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		said, err := cmd.Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return strings.TrimSpace(string(said))
	}
	run("", "init")
	entry, tree := "100644 blob "+run("", "hash-object", "-w", "--stdin"), ""
	for range 9 {
		list := ""
		for name := range 10 {
			list += fmt.Sprintf("%s\t%d\n", entry, name)
		}
		tree = run(list, "mktree")
		entry = "040000 tree " + tree
	}
	run("", "update-ref", "HEAD", run("many", "commit-tree", "--no-gpg-sign", tree))
	if _, err := newStore(t.TempDir()).Stage(t.Context(), "file://"+filepath.ToSlash(dir)); err == nil || !strings.Contains(err.Error(), "over 20000 files") {
		t.Errorf("got %v", err)
	}
}
