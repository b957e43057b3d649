package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGBKOnTheCommandLineIsNamedAndNotGarbled(t *testing.T) {
	const gbk = "\xd6\xd0\xce\xc4"
	s := newStack(t)
	s.write("a.txt", "mine")
	s.refused([]string{"tool", "write", `{"path":"a.txt","content":"` + gbk + `"}`}, "argument 3 is not UTF-8")
	wantEqual(t, "a.txt", s.read("a.txt"), "mine")

	s.dir = filepath.Join(s.dir, gbk)
	s.must(os.Mkdir(s.dir, 0o700))
	s.refused([]string{"run", "go"}, "this folder's path is not UTF-8")
}

func TestABackupToANameWithASlashMakesThatFolder(t *testing.T) {
	s := newStack(t)
	file := strings.TrimSpace(s.ok("backup", "备 份/"))
	wantEqual(t, "its folder", filepath.Base(filepath.Dir(file)), "备 份")
	s.ok("restore", file)
}

func TestASubscribersScriptWithCRLFIsNotCalledMissing(t *testing.T) {
	s := newStack(t).up()
	s.write("notify.sh", "#!/bin/sh\r\ncat\r\n")
	s.must(os.Chmod(filepath.Join(s.dir, "notify.sh"), 0o700))
	s.ok("strike")
	on := s.start("on", "fish.struck", "--name", "phone", "--after", "0", "--", "./notify.sh")
	eventually(t, "it fails", func() bool { return strings.Contains(on.stderr.String(), "trying again") })
	wantText(t, on.stderr.String(), "ends in CRLF")
}
