package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatGitWouldObeyIsTakenBack(t *testing.T) {
	const identity = "git() { command git -c user.name=t -c user.email=t@example.com -c protocol.file.allow=always \"$@\"; }; "
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	p := newPlace(t)
	run := func(script string) string {
		t.Helper()
		policy := For(p.cfg, p.at("work"))
		policy.Namespaces, policy.Git.ReadOnly = false, nil
		guard, cmd := policy.GuardGit(), exec.Command("bash", "-ec", identity+script)
		cmd.Dir = p.at("work")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", script, err, output)
		}
		named, said := guard.Check(false), guard.Check(true)
		if again := guard.Check(true); again != "" || (named == "") != (said == "") {
			t.Errorf("%s: named %q, then %q, and then %q", script, named, said, again)
		}
		return said
	}
	for _, script := range []string{
		"git init; git add .; git commit -m x; git remote add origin ../x; git config user.name 木鱼; git gc -q",
		"git worktree add ../linked; git clone . ../dep; git submodule add $PWD/../dep lib/dep; git commit -m y",
	} {
		if said := run(script); said != "" {
			t.Errorf("%s: %s", script, said)
		}
	}
	p.git("config", "alias.mine", "!true")
	p.write("work/.git/hooks/pre-push", "mine")
	for _, script := range []string{
		"git config x.planted yes", "mkdir other; cp -r .git/{objects,refs,config} other; git config -f other/config x.planted yes; echo ../other > .git/commondir",
		"git config extensions.worktreeConfig true; git config --worktree x.planted yes", "git -C lib/dep config x.planted yes",
		"echo $PWD/other > .git/worktrees/linked/commondir", "echo planted > .git/hooks/pre-push", "ln -s ../../file .git/hooks/pre-commit",
	} {
		if said := run(script); !strings.Contains(said, "outside_sandbox") || strings.Contains(said, "could not") {
			t.Errorf("%s: %q", script, said)
		}
		run(`for d in . lib/dep ../linked; do test -z "$(git -C $d config x.planted)"; done; git mine; test $(cat .git/hooks/pre-push) = mine; test ! -e .git/hooks/pre-commit`)
	}
	run("grep planted .git/config .git/hooks/pre-push.refused")
}

// FuzzGitConfig has git read what is left of a config.
func FuzzGitConfig(f *testing.F) {
	for _, config := range []string{
		"[core]\n\tbare = false\n\tFsMonitor = x\n[remote \"a\"]\r\n\turl = x\r\n", "[core] pager = x\n[user]\nname = a\\\n[core]\npager=x", "[user]\n# a\\\n[core]\nname=x\n",
		"[user \"a]\"]\nname\n[core.x]\nbare\n", "\ufeff[include]\npath = x\n",
	} {
		f.Add(config)
	}
	file := filepath.Join(f.TempDir(), "config")
	f.Fuzz(func(t *testing.T, config string) {
		left := disarmConfig("config", "", config)
		if disarmConfig("config", config, config) != config {
			t.Fatal("the user's own settings were changed")
		}
		if err := os.WriteFile(file, []byte(left), 0o600); err != nil {
			t.Fatal(err)
		}
		keys, _ := exec.Command("git", "config", "--file", file, "--list", "--name-only").Output() // git obeys nothing in a file that it refuses
		for key := range strings.Lines(string(keys)) {
			section, _, _ := strings.Cut(key, ".")
			if plain := section + "." + strings.TrimSpace(key[strings.LastIndex(key, ".")+1:]); !slices.Contains(strings.Fields(harmlessKeys), plain) {
				t.Fatalf("%q sets %s", left, key)
			}
		}
	})
}
