package e2e

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

func (s *stack) writeHome(name, content string, mode os.FileMode) {
	s.must(os.MkdirAll(filepath.Dir(s.home.Path(name)), 0o700))
	s.must(os.WriteFile(s.home.Path(name), []byte(content), mode))
}

func (s *stack) readHome(name string) string {
	content, _ := os.ReadFile(s.home.Path(name))
	return string(content)
}

// refused runs a command that must fail, and say each of parts.
func (s *stack) refused(args []string, parts ...string) {
	s.t.Helper()
	r := s.muyu(args...)
	wantEqual(s.t, fmt.Sprint("exit of ", args), r.code, 1)
	wantText(s.t, r.stderr, parts...)
}

func TestABackupOfABusyStackCanUndoItsLastStep(t *testing.T) {
	s := newStack(t).up()
	stop, stopped := make(chan struct{}), make(chan struct{})
	conn, ctx := s.conn(), s.ctx()
	step := func(n int) error {
		_, err := api.RunTool.Insist(ctx, conn, api.RunRequest{
			Tool: "shell", Args: asJSON(object{"command": fmt.Sprintf("echo %d > %d.txt", n, n)}), Cwd: s.dir, Call: event.NewID()})
		return err
	}
	s.must(step(0))
	s.must(step(1))
	go func() {
		defer close(stopped)
		for n := 2; step(n) == nil; n++ {
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	file := strings.TrimSpace(s.ok("backup", t.TempDir()))
	close(stop)
	<-stopped
	s.tool("write", object{"path": "after.txt", "content": "after the backup"})
	s.refused([]string{"restore", file}, "is running", "stop it first")
	s.down()
	before := s.ok("events")

	wantText(t, s.ok("restore", file), "Restored", s.home.Path("replaced"))
	after := s.ok("events")
	wantEqual(t, "the later event is in the restored log", strings.Contains(after, "after the backup"), false)
	first, _, _ := strings.Cut(before, "\n")
	wantText(t, after, first)
	steps := all[event.CheckpointRecorded](s)
	s.ok("undo")
	wantEqual(t, "the file of the backup's last step", s.read(fmt.Sprint(len(steps)-1, ".txt")), "")
	wantEqual(t, "the file of the step before", s.read("0.txt") != "" || len(steps) == 1, true)

	old, _ := filepath.Glob(s.home.Path("replaced", "*"))
	s.env = append(s.env, "MUYU_HOME="+old[0])
	wantText(t, s.ok("events"), "after the backup")
}

func TestABackupHasTheUsersFilesAndNoKey(t *testing.T) {
	s := newStack(t)
	s.ok("strike")
	s.writeHome("logins.json", "[]", 0o600)
	s.writeHome("subscribers/phone.json", "{}", 0o600)
	s.writeHome("checkpoints/runner/pending/x.undo", "{}", 0o600)
	s.writeHome("plugins/kit/1/run.sh", "#!/bin/sh", 0o755)
	s.write("dotfiles/技能/SKILL.md", "linked")
	s.must(os.Symlink("run.sh", s.home.Path("plugins/kit/1/link")))
	s.must(os.Symlink(filepath.Join(s.dir, "dotfiles"), s.home.Path("skills")))
	s.must(os.Symlink(".", filepath.Join(s.dir, "dotfiles", "loop")))
	s.configure("broken = ")
	s.ok("backup", "b.zip")
	s.refused([]string{"backup", "b.zip"}, "exists")
	s.refused([]string{"backup", s.home.Path("b.zip")}, "outside")

	s.home = home.Dir(t.TempDir())
	s.env = append(s.env, "MUYU_HOME="+string(s.home))
	s.ok("restore", "b.zip")
	for name, want := range map[string]string{
		"config.toml": "broken = ", "subscribers/phone.json": "{}", "skills/技能/SKILL.md": "linked", "plugins/kit/1/link": "#!/bin/sh",
		"secret": "", "logins.json": "", "checkpoints/runner/pending/x.undo": "",
	} {
		wantEqual(t, name, s.readHome(name), want)
	}
	link, _ := os.Readlink(s.home.Path("plugins/kit/1/link"))
	wantEqual(t, "a plugin's link", link, "run.sh")
	info, err := os.Stat(s.home.Path("plugins/kit/1/run.sh"))
	s.must(err)
	wantEqual(t, "a plugin's program", info.Mode(), 0o700)

	s.writeHome("logins.json", "mine", 0o600)
	s.ok("restore", "b.zip")
	wantEqual(t, "the sign-ins after a restore", s.readHome("logins.json"), "mine")
}

func TestABadBackupChangesNothing(t *testing.T) {
	s := newStack(t)
	s.ok("strike", "kept")
	s.ok("backup", "good.zip")
	good := s.read("good.zip")
	s.write("cut.zip", good[:len(good)/2])
	s.write("flipped.zip", good[:200]+"flipped"+good[207:])
	for name, entry := range map[string]string{"outside.zip": "../../x", "garbage.zip": "log.db"} {
		var b strings.Builder
		w := zip.NewWriter(&b)
		f, err := w.Create(entry)
		s.must(err)
		fmt.Fprint(f, strings.Repeat("not a database ", 100))
		s.must(w.SetComment("muyu backup 1"))
		s.must(w.Close())
		s.write(name, b.String())
	}
	for _, name := range []string{"cut.zip", "flipped.zip", "outside.zip", "garbage.zip"} {
		s.refused([]string{"restore", name}, name, "nothing was changed")
	}
	wantText(t, s.ok("events"), "kept")
}

func TestARestoreThatWasKilledIsFinishedByTheNext(t *testing.T) {
	s := newStack(t).configure("# old")
	s.ok("strike", "kept")
	s.ok("backup", "b.zip")
	s.must(os.Mkdir(s.home.Path(home.Leaving), 0o700))
	s.must(os.Rename(s.home.Path("log.db"), s.home.Path(home.Leaving, "log.db")))
	s.refused([]string{"events"}, "run `muyu restore` again")
	s.ok("restore", "b.zip")
	wantText(t, s.ok("events"), "kept")
	old, _ := filepath.Glob(s.home.Path("replaced", "*", "*"))
	wantText(t, strings.Join(old, " "), "config.toml", "log.db")
}
