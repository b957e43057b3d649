package home

import (
	"path/filepath"
	"testing"
)

func TestOpenStartsAtTheUsersFolder(t *testing.T) {
	user := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	for value, want := range map[string]string{"": ".muyu", "~/木鱼 home": "木鱼 home"} {
		t.Setenv("MUYU_HOME", value)
		if dir, err := Open(); err != nil || dir.Path() != filepath.Join(user, want) {
			t.Errorf("MUYU_HOME=%q gives %q, %v", value, dir, err)
		}
	}
}
