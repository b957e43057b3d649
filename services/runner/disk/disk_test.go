//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestALinkPutInAfterResolvingIsNotFollowed(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path, err := Resolve(dir, "folder/file")
	if err := errors.Join(err, os.Mkdir(dir+"/other", 0o755), os.WriteFile(dir+"/other/file", []byte("kept"), 0o644), os.Symlink("other", dir+"/folder")); err != nil {
		t.Fatal(err)
	}
	if f, err := Load(path); !errors.Is(err, ErrNotFolder) {
		t.Errorf("loaded %v, %v", f, err)
	}
	if err := Replace(path, nil, &File{}, "id"); !errors.Is(err, ErrNotFolder) {
		t.Errorf("replaced: %v", err)
	}
}

func TestAFileThatChangedMeanwhileIsNotReplaced(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := Replace(dir+"/file", nil, &File{Content: []byte("one")}, "id"); err != nil {
		t.Fatal(err)
	}
	old, err := Load(dir + "/file")
	if err := errors.Join(err, os.WriteFile(dir+"/file", []byte("two"), 0o644)); err != nil {
		t.Fatal(err)
	}
	err = Replace(dir+"/file", old, &File{Content: []byte("three")}, "id")
	content, _ := os.ReadFile(dir + "/file")
	if entries, _ := os.ReadDir(dir); !errors.Is(err, ErrChanged) || string(content) != "two" || len(entries) != 1 {
		t.Errorf("%v, and the folder has %v with %q", err, entries, content)
	}
}
