package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoticesHaveEachLicenceOnceAndMissNone(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{
		"a/LICENSE": {Data: []byte("terms of a")}, "a/sub/License.txt": {Data: []byte("terms of sub")},
		"a/unused/LICENSE": {Data: []byte("terms of unused")}, "b/license.go": {},
	}))
	line := func(module, pkg string) string {
		return module + " v1\t" + filepath.Join(dir, module) + "\t" + filepath.Join(dir, module, pkg) + "\n"
	}
	parts, err := moduleLicences(line("a", "") + line("a", "sub"))
	must(t, err)
	text, err := render(parts)
	must(t, err)
	for words, want := range map[string]int{"a v1": 1, "terms of a": 1, "terms of sub": 1, "unused": 0} {
		if got := strings.Count(string(text), words); got != want {
			t.Errorf("%q is there %d times, want %d", words, got, want)
		}
	}
	parts, err = moduleLicences(line("b", ""))
	must(t, err)
	if _, err := render(parts); err == nil || !strings.Contains(err.Error(), "b v1") {
		t.Errorf("a module with no licence gave %v", err)
	}
}

func TestTheArchiveSuitsAnyUser(t *testing.T) {
	var packed bytes.Buffer
	must(t, writeTar(&packed, fstest.MapFS{"m/LICENSE": {Mode: 0o600}, "m/muyu": {Mode: 0o700, Data: []byte("x")}}))
	plain, err := gzip.NewReader(&packed)
	must(t, err)
	archive := tar.NewReader(plain)
	for _, want := range []tar.Header{{Name: "m/LICENSE", Mode: 0o644}, {Name: "m/muyu", Mode: 0o755, Size: 1}} {
		got, err := archive.Next()
		must(t, err)
		if got.Name != want.Name || got.Mode != want.Mode || got.Size != want.Size || got.Uname != "" {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestTheUninstallerEmptiesAFolderBeforeRemovingIt(t *testing.T) {
	got, err := removals(fstest.MapFS{"docs/a.md": {}, "muyu.exe": {}})
	must(t, err)
	if want := "Delete \"$INSTDIR\\muyu.exe\"\nDelete \"$INSTDIR\\docs\\a.md\"\nRMDir \"$INSTDIR\\docs\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
