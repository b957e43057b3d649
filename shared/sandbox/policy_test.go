package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// place is a user's home, Muyu's, a workspace and its sibling, side by side in one temporary folder.
type place struct {
	testing.TB
	root string
	cfg  config.Config
}

func newPlace(t testing.TB) *place {
	p := &place{TB: t, root: resolve(t.TempDir())}
	p.cfg = config.Default(home.Dir(p.at("muyu")))
	for _, name := range []string{"muyu/secret", "user/.ssh/id", "user/.netrc", "user/.bashrc"} {
		p.write(name, "SECRET\n")
	}
	for _, name := range []string{"user/notes", "work/file", "work2/file", "tmp/other"} {
		p.write(name, "plain\n")
	}
	for name, value := range map[string]string{"HOME": "user", "USERPROFILE": "user", "TMPDIR": "tmp", "TMP": "tmp"} {
		t.Setenv(name, p.at(value))
	}
	return p
}

func (p *place) at(name string) string { return filepath.Join(p.root, name) }

func (p *place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *place) write(name, text string) {
	p.must(os.MkdirAll(filepath.Dir(p.at(name)), 0o750))
	p.must(os.WriteFile(p.at(name), []byte(text), 0o600))
}

func (p *place) git(args ...string) {
	p.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir = p.at("work")
	if output, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v: %s", args, err, output)
	}
}

func TestFileToolLimits(t *testing.T) {
	p := newPlace(t)
	p.write("vault/key", "SECRET")
	p.must(os.Symlink(p.at("vault"), p.at("user/.aws")))
	p.cfg.Sandbox.Writable = []config.Path{{Abs: p.at("data")}, {Abs: p.at("user")}}
	p.cfg.Sandbox.Hidden = []config.Path{{Abs: p.at("private")}}
	policy := For(p.cfg, p.at("work"))
	for name, want := range map[string]string{
		"work/new/file": "rw", "work/.gitignore": "rw", "work/.github/x": "rw", "data/x": "rw",
		"work2/file": "r", "tmp/other": "r", "user": "r", "user/notes": "r", "user/.sshx": "r",
		"work/.git": "r", "work/.git/hooks/pre-commit": "r", "work/sub/.GIT/config": "r", "work/.git. /config": "r", "work/.git::$INDEX_ALLOCATION/config": "r",
		"muyu": "", "muyu/secret": "", "user/.ssh/id": "", "user/.netrc": "", "user/.bashrc": "", "user/.kube/config": "", "vault/key": "", "private/x": "",
	} {
		got := ""
		if policy.CanRead(p.at(name)) == nil || policy.Under(filepath.Dir(p.at(name))).CanRead(p.at(name)) == nil {
			got += "r"
		}
		if policy.CanWrite(p.at(name)) == nil {
			got += "w"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if err := policy.CanWrite(filepath.Join(policy.Temp, "x")); err != nil || !exists(policy.Temp) {
		t.Errorf("the temporary folder is not ready: %v", err)
	}
	if policy.CanRead("/proc/self/environ") == nil {
		t.Error("the runner's environment can be read")
	}
	if len(policy.Ignored) != 1 || !strings.Contains(policy.Ignored[0], p.at("user")) {
		t.Errorf("ignored: %q", policy.Ignored)
	}
}

func TestWorkspaceThatOverlapsASecret(t *testing.T) {
	p := newPlace(t)
	for _, workspace := range []string{"", "user", "muyu", "muyu/inside"} {
		policy := For(p.cfg, p.at(workspace))
		if ok, why := policy.Status(); ok || len(why) != 1 || !strings.Contains(why[0], "overlaps") {
			t.Errorf("%q: %v, %q", workspace, ok, why)
		}
		if new(Confiner).Start(policy, exec.Command("git", "version")) == nil || policy.CanRead(p.at("muyu/secret")) == nil || policy.CanWrite(p.at("user/.bashrc")) == nil {
			t.Errorf("%q is open", workspace)
		}
	}
	p.must(os.Symlink(p.at("work/file"), p.at("user/.zshrc")))
	if err := For(p.cfg, p.at("work")).CanWrite(p.at("work/file")); err != nil {
		t.Errorf("dotfiles cannot be worked on: %v", err)
	}
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		folder, path string
		linux, mac   bool
	}{
		{"/u/.ssh", "/u/.ssh", true, true}, {"/", "/u", true, true}, {"/u/.ssh", "/u/.ssh2", false, false}, {"/u/.ssh", "/u", false, false},
		{"/u/.ssh", "/U/.SSH/id", false, true}, {"/u/.ssh", "/u/.ſsh/id", false, true}, {"/u/.ssh", "/u/.ßh", false, true},
		{"/\u00e9/木鱼", "/E\u0301/木鱼/x", false, true}, {"/u/.ssh", "/System/Volumes/Data/u/.ssh/id", false, true},
	} {
		for system, want := range map[string]bool{"linux": c.linux, "darwin": c.mac, "windows": c.mac} {
			if _, got := cutFolder(system, c.folder, c.path); got != want {
				t.Errorf("%s in %s on %s: %v", c.path, c.folder, system, got)
			}
		}
	}
}

func TestRepositories(t *testing.T) {
	p := newPlace(t)
	p.git("init", "-b", "功能/x")
	p.git("commit", "--allow-empty", "-m", "one")
	p.git("worktree", "add", "-b", "side", p.at("linked"))
	p.write("work/sub/file", "")
	p.write("forged/.git", "gitdir: "+p.at("work/.git/worktrees/linked")+"\r\n")
	own := []string{p.at("work/.git")}
	for _, c := range []struct {
		folder, branch string
		writable       []string
	}{
		{"work", "功能/x", own}, {"work/sub", "功能/x", nil}, {"linked", "side", own},
		{"forged", "side", nil}, {"work2", "", nil},
	} {
		branch, writable := Branch(p.at(c.folder)), For(p.cfg, p.at(c.folder)).Git.Writable
		if branch != c.branch || !slices.Equal(writable, c.writable) {
			t.Errorf("%s: got %q and %q", c.folder, branch, writable)
		}
	}
	for head, want := range map[string]string{strings.Repeat("ab", 20): "abababa", "SECRET": "", "ref: refs/heads/.invalid": ""} {
		p.write("work/.git/HEAD", head+"\n")
		if got := Branch(p.at("work")); got != want {
			t.Errorf("HEAD %q: got %q", head, got)
		}
	}
}

func TestExplainLeavesOtherFailuresAlone(t *testing.T) {
	p := newPlace(t)
	for _, output := range []string{"", "--- FAIL: TestX", "cat: nope: No such file or directory", "connect: connection refused", "bash: sudo: command not found"} {
		if hint := For(p.cfg, p.at("work")).Explain(output); hint != "" {
			t.Errorf("%q: %s", output, hint)
		}
	}
}

func BenchmarkFor(b *testing.B) {
	p := newPlace(b)
	for b.Loop() {
		For(p.cfg, p.at("work"))
	}
}

func BenchmarkCanRead(b *testing.B) {
	p := newPlace(b)
	policy, path := For(p.cfg, p.at("work")), p.at("work/a/b/c.go")
	b.ReportAllocs()
	for b.Loop() {
		if err := policy.CanRead(path); err != nil {
			b.Fatal(err)
		}
	}
}

func TestWithNamespacesTheHomesNeighboursDoNotMatter(t *testing.T) {
	p := newPlace(t)
	policy := Policy{Hidden: []string{p.at("muyu")}, Namespaces: true}
	before := policy.surroundings()
	p.must(os.Chtimes(p.root, time.Time{}, time.Unix(1, 0)))
	if policy.surroundings() != before {
		t.Error("the confinement would be made again")
	}
}
