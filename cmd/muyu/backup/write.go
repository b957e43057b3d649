// Package backup copies a home into a zip file, and puts such a copy in a home's place.
package backup

import (
	"archive/zip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/muyu-harness/muyu/services/bus/journal"
	"github.com/muyu-harness/muyu/shared/home"
)

// Stamp is the layout of the time in a file's name.
const Stamp = "2006-01-02-150405"

const (
	mark        = "muyu backup 1" // the zip file's comment
	log         = "log.db"
	checkpoints = "checkpoints"
	replaced    = "replaced" // what restores have put aside
)

// signIns stay in their home: no backup has them, and a restore leaves them in place.
func signIns() []string { return []string{"logins.json", "deepseek-web.json"} }

// leftOut is true of what gives access, is rebuilt, or describes one run. A
// checkpoint's pending notes would make a restored runner act on today's files.
func leftOut(name string) bool {
	pending, _ := path.Match(checkpoints+"/*/pending", name)
	unfinished := strings.HasPrefix(path.Base(name), ".saving-") // a crash may have left one with keys in it
	return pending || unfinished || slices.Contains(append(signIns(),
		"logins.json.new", "secret", "login-profile", "run", "projections", "muyu.log", "muyu.log.old", "plugins/.staging", replaced), name)
}

// Write makes a new file, whole or not at all. A stack may be running.
func Write(ctx context.Context, dir home.Dir, file string) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists; choose another name", file)
	}
	if inside(file, string(dir)) {
		return fmt.Errorf("%s is in the home that it would copy; choose a place outside %s", file, dir)
	}
	release, err := dir.Lock(ctx, "backup", time.Second)
	if err != nil {
		return err
	}
	defer release()
	if _, err := os.Stat(dir.Path(home.Leaving)); err == nil {
		return errors.New("a restore was cut short; run `muyu restore` again first")
	}
	out, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*.partial")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(file), errors.Unwrap(err))
	}
	defer os.Remove(out.Name())
	w := writer{zip: zip.NewWriter(out), dir: dir}
	w.zip.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	if err := errors.Join(w.add(ctx, ".", nil), w.zip.SetComment(mark), w.zip.Close(), out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), file)
}

func inside(file, folder string) bool {
	want, _ := os.Stat(folder)
	for parent := filepath.Dir(file); parent != file; file, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, want) {
			return true
		}
	}
	return false
}

type writer struct {
	zip *zip.Writer
	dir home.Dir
}

// add copies what a link leads to, since that may be missing where the backup is
// restored. A plugin's links are part of it, and stay links.
func (w writer) add(ctx context.Context, name string, above []fs.FileInfo) error {
	stat := os.Stat
	if strings.HasPrefix(name, "plugins/") {
		stat = os.Lstat
	}
	info, err := stat(w.dir.Path(name))
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case leftOut(name):
		return nil
	case err != nil:
	case info.IsDir():
		err = w.addFolder(ctx, name, info, above)
	case info.Mode().IsRegular():
		err = w.addFile(ctx, name, info)
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		if target, err = os.Readlink(w.dir.Path(name)); err == nil {
			err = w.put(ctx, name, info, strings.NewReader(target))
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // it has gone since its folder was listed
		return nil
	}
	return err
}

func (w writer) addFolder(ctx context.Context, name string, info fs.FileInfo, above []fs.FileInfo) error {
	if slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return nil
	}
	entries, err := os.ReadDir(w.dir.Path(name))
	if name == "." {
		// What refers to something is copied before it: a subscriber's place is then
		// within the log, and the store has the content of every checkpoint in the log.
		rank := map[string]int{log: 1, checkpoints: 2}
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return rank[a.Name()] - rank[b.Name()] })
	} else if err == nil {
		err = w.put(ctx, name+"/", info, strings.NewReader(""))
	}
	for _, entry := range entries {
		if err == nil {
			err = w.add(ctx, path.Join(name, entry.Name()), append(above, info))
		}
	}
	return err
}

func (w writer) addFile(ctx context.Context, name string, info fs.FileInfo) error {
	for _, suffix := range []string{"-wal", "-shm", "-journal", journal.MarkSuffix} {
		if base, ok := strings.CutSuffix(name, suffix); ok && w.isDatabase(base) {
			return nil
		}
	}
	source := w.dir.Path(name)
	if w.isDatabase(name) {
		source = w.dir.Path("run", "backup.db")
		defer os.Remove(source)
		if err := snapshot(ctx, w.dir.Path(name), source); err != nil {
			return fmt.Errorf("cannot copy %s: %w", w.dir.Path(name), err)
		}
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return w.put(ctx, name, info, file)
}

// isDatabase finds a plugin's databases too.
func (w writer) isDatabase(name string) bool {
	const header = "SQLite format 3\x00"
	file, err := os.Open(w.dir.Path(name))
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return name == log || string(start) == header
}

// snapshot copies a database as it is at one moment, and holds up no writer.
func snapshot(ctx context.Context, from, to string) error {
	// A backup that was killed leaves these.
	if err := errors.Join(os.RemoveAll(to), os.RemoveAll(to+"-journal")); err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(from)+"?mode=ro&_busy_timeout=5000&_sync=OFF")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, to)
	return err
}

func (w writer) put(ctx context.Context, name string, info fs.FileInfo, content io.Reader) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	to, err := w.zip.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(to, interruptible{ctx, content})
	}
	return err
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
