package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/home"
)

// loaded starts a process's settings in a new home, and gives what an editor would do.
func loaded(t testing.TB, text string) (cfg Config, edit func(string)) {
	dir := t.TempDir()
	t.Setenv("MUYU_HOME", dir)
	t.Setenv(home.RunVariable, "")
	edit = func(text string) {
		if err := os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit(text)
	cfg, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return cfg, edit
}

func TestNowFollowsWhatNeedsNoRestart(t *testing.T) {
	cfg, edit := loaded(t, "model = 'a'")
	for _, model := range []string{"b", "c", "d"} { // the same size, and perhaps the same time
		if edit("model = '" + model + "'"); cfg.Now().Model != model {
			t.Errorf("got %q, want %q", cfg.Now().Model, model)
		}
	}
	edit("providers.ollama.key_env = 'K'\nweb.max_redirects = 1\nsessions.keep_days = 1\nshell.job_after_s = 1")
	if now := cfg.Now(); now.Web.MaxRedirects != 1 || now.Model != "" || now.Sessions.KeepDays != 0 || now.Run != cfg.Run {
		t.Errorf("got %+v", now)
	}
	if waiting, problem := cfg.Pending(); problem != nil || !slices.Equal(waiting, []string{"sessions", "shell"}) {
		t.Errorf("got %v, %v", waiting, problem)
	}
}

func TestBrokenFileLeavesTheLastGoodSettings(t *testing.T) {
	cfg, edit := loaded(t, "model = 'first'")
	idle, _ := Load()
	edit("model = 'second'")
	cfg.Now()
	edit("\nmodel = third")
	if _, problem := cfg.Pending(); problem == nil || !strings.Contains(problem.Error(), "line 2") {
		t.Errorf("got %v", problem)
	}
	if _, err := Load(); err == nil {
		t.Error("a command took a broken file")
	}
	t.Setenv(home.RunVariable, "run")
	restarted, err := Load()
	for name, c := range map[string]Config{"busy": cfg, "idle": idle, "restarted": restarted} {
		if got := c.Now().Model; err != nil || got != "second" {
			t.Errorf("the %s process has %q, %v", name, got, err)
		}
	}
	edit("model = 'third'")
	if _, problem := cfg.Pending(); problem != nil || restarted.Now().Model != "third" {
		t.Errorf("got %q, %v", restarted.Now().Model, problem)
	}
}

func TestDeriveBuildsOnlyWhenItsPartChanges(t *testing.T) {
	cfg, edit := loaded(t, "")
	var built []int
	current := Derive(cfg, func(c Config) any { return c.Web }, func(c Config) int {
		built = append(built, c.Web.MaxRedirects)
		return len(built)
	})
	for _, text := range []string{"", "model = 'a'", "web.max_redirects = 1", "web.max_redirects = 1 # same"} {
		edit(text)
		current()
	}
	if !slices.Equal(built, []int{5, 1}) {
		t.Errorf("got %v", built)
	}
}

func BenchmarkNow(b *testing.B) {
	cfg, _ := loaded(b, "model = 'a'")
	if err := os.Chtimes(cfg.Home.Path(FileName), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		cfg.Now()
	}
}
