package e2e

import (
	"archive/zip"
	"path"
	"path/filepath"
	"testing"
)

func TestABackupLeavesOutFilesThatWereBeingSaved(t *testing.T) {
	s := newStack(t)
	s.ok("strike")
	for _, name := range []string{".saving-logins.json~1", "subscribers/.saving-phone.json~2", "subscribers/saving-kept.json"} {
		s.writeHome(name, "{}", 0o600)
	}
	s.ok("backup", "b.zip")
	backup, err := zip.OpenReader(filepath.Join(s.dir, "b.zip"))
	s.must(err)
	defer backup.Close()
	var names string
	for _, file := range backup.File {
		if like, _ := path.Match("*saving-*", path.Base(file.Name)); like {
			names += file.Name
		}
	}
	wantEqual(t, "such files in the backup", names, "subscribers/saving-kept.json")
}
