//go:build linux

package main

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// scene is a finished trial with no faults, which can be put back as it was.
type scene struct {
	*trial
	t    *testing.T
	copy string
}

func newScene(t *testing.T) *scene {
	s, binary := &scene{t: t, copy: filepath.Join(t.TempDir(), "copy")}, filepath.Join(t.TempDir(), "muyu")
	if out, err := exec.Command("go", "build", "-o", binary, "../../../cmd/muyu").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var err error
	s.trial, err = newTrial(options{muyu: binary, seed: 1}, t.TempDir())
	s.must(err)
	t.Cleanup(s.close)
	s.must(s.run(t.Context()))
	s.must(os.CopyFS(s.copy, os.DirFS(s.dir)))
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// want runs the checks until one finds g broken. With no g, none may find anything.
func (s *scene) want(name string, g guarantee, sabotage func()) {
	s.t.Helper()
	counts, patience := maps.Clone(s.counts), s.patience
	sabotage()
	var failure error
	for _, check := range s.checks() {
		if failure = errors.Join(failure, check(s.t.Context())); errors.Is(failure, g) || len(s.broken[g]) > 0 {
			break
		}
	}
	var report strings.Builder
	if held := s.report(&report, 0, failure); held != (g == "") || !held && !strings.Contains(report.String(), "FAIL  "+string(g)) {
		s.t.Errorf("%s: want a breach of %q, and got\n%s", name, g, &report)
	}
	s.counts, s.patience = counts, patience
	clear(s.broken)
	s.restore()
}

func (s *scene) restore() {
	s.killAll()
	s.must(errors.Join(os.RemoveAll(s.dir), os.CopyFS(s.dir, os.DirFS(s.copy))))
}

func (s *scene) sql(statement string) {
	s.t.Helper()
	db, err := openDatabase(s.home.Path("log.db"))
	s.must(err)
	defer db.Close()
	_, err = db.Exec(statement)
	s.must(err)
}

// double stores the first such event again, under another id.
func (s *scene) double(where string) {
	s.sql(`INSERT INTO events (id, time, type, v, session, data, body)
		SELECT 'twin', time, type, v, session, data, body FROM events WHERE ` + where + ` LIMIT 1`)
}

// blank turns the first such event into one that says nothing, and leaves no gap.
func (s *scene) blank(where string) {
	s.sql(`UPDATE events SET type = 'notice.posted', data = '{}' WHERE seq = (SELECT min(seq) FROM events WHERE ` + where + `)`)
}

func (s *scene) edit(path string, change func([]byte) []byte) {
	s.t.Helper()
	content, err := os.ReadFile(path)
	s.must(err)
	s.must(os.WriteFile(path, change(content), 0o600))
}

func (s *scene) editLines(path string, change func([]string) []string) {
	s.edit(path, func(content []byte) []byte {
		return []byte(strings.Join(change(slices.Collect(strings.Lines(string(content)))), ""))
	})
}

// misledProjections are made from a doctored log. So they are wrong, and pass the checksums by which Muyu would mend them.
func (s *scene) misledProjections() map[string][]byte {
	defer s.restore()
	s.sql(`UPDATE events SET data = replace(data, '"done"', '"interrupted"'), body = replace(replace(body, '木鱼', 'fish'), '/work/', '/play/')`)
	s.must(os.RemoveAll(s.home.Path("projections")))
	_, err := s.survey(s.t.Context())
	s.must(err)
	files, root := map[string][]byte{}, os.DirFS(s.home.Path("projections"))
	s.must(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(root, name)
		}
		return err
	}))
	if len(files) < 4 {
		s.t.Errorf("want the session list, the ledger, the agent's index and the search index, and got %d files", len(files))
	}
	return files
}

// overwritePage zeroes the first page of a table, and leaves the header and the schema whole.
func (s *scene) overwritePage(database string) {
	db, err := openDatabase(database)
	s.must(err)
	var page, size int
	err = db.QueryRow(`SELECT max(rootpage), page_size FROM sqlite_schema, pragma_page_size`).Scan(&page, &size)
	s.must(errors.Join(err, db.Close()))
	s.edit(database, func(content []byte) []byte {
		clear(content[(page-1)*size : page*size])
		return content
	})
}

// aWorkspace is one whose files its user knows.
func (s *scene) aWorkspace() (dir string) {
	for workspace, files := range s.trees {
		if files != nil {
			dir = workspace
		}
	}
	return dir
}
