package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/bus/journal"
	"github.com/muyu-harness/muyu/shared/home"
)

// Restored says what a restore did.
type Restored struct {
	Events int64
	Old    string // the folder with what the home held; empty if that was nothing
}

// Restore changes nothing until the whole backup is unpacked and checked. What it
// replaces stays inside the home, where the sandbox keeps commands from reading it.
func Restore(ctx context.Context, dir home.Dir, file string) (done Restored, err error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return done, err
	} else if err == nil {
		defer archive.Close()
	}
	if err != nil || archive.Comment != mark {
		return done, fmt.Errorf("%s is not a whole backup from `muyu backup`; nothing was changed", file)
	}
	release, err := lockAll(ctx, dir)
	defer release()
	if err != nil {
		return done, err
	}
	staged := dir.Path("run", "arriving")
	defer os.RemoveAll(staged)
	if done.Events, err = stage(ctx, archive.File, staged); err != nil {
		return done, fmt.Errorf("cannot use %s, and nothing was changed: %w", file, err)
	}
	if done.Old, err = putAside(dir); err != nil {
		return done, err
	}
	if err := moveAll(staged, string(dir)); err != nil {
		return done, fmt.Errorf("%w; run `muyu restore` again (what the home held is in %s)", err, dir.Path(replaced))
	}
	return done, os.Chmod(string(dir), 0o700)
}

// lockAll fails if anything runs in the home, and keeps anything from starting.
func lockAll(ctx context.Context, dir home.Dir) (release func(), _ error) {
	var held []func()
	release = func() {
		for _, unlock := range held {
			unlock()
		}
	}
	names := []string{"clients", "bus", "backup"}
	entries, err := os.ReadDir(dir.Path("run"))
	for _, entry := range entries {
		if name, isLock := strings.CutSuffix(entry.Name(), ".lock"); isLock && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		unlock, err := dir.Lock(ctx, name, time.Second)
		if errors.Is(err, home.ErrRunning) {
			return release, fmt.Errorf("a Muyu is running in %s; stop it first, with Ctrl-C or `muyu service uninstall`", dir)
		} else if err != nil {
			return release, err
		}
		held = append(held, unlock)
	}
	return release, err
}

func stage(ctx context.Context, files []*zip.File, folder string) (events int64, err error) {
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, f := range files {
		if err := unpack(ctx, root, f); err != nil {
			return 0, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if _, err := root.Stat(log); errors.Is(err, fs.ErrNotExist) {
		return 0, nil // that home had never been started
	}
	if events, err = journal.Inspect(ctx, filepath.Join(folder, log)); err != nil {
		return 0, fmt.Errorf("%s: %w", log, err)
	}
	return events, nil
}

func unpack(ctx context.Context, root *os.Root, f *zip.File) error {
	name := path.Clean(f.Name)
	if top, _, _ := strings.Cut(name, "/"); leftOut(top) || top == home.Leaving {
		return errors.New("no backup holds this")
	}
	if f.Mode().IsDir() {
		return root.MkdirAll(name, 0o700)
	}
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if f.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600|f.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, interruptible{ctx, content})
	return errors.Join(err, file.Sync(), file.Close())
}

// putAside empties the home. If it is killed, Muyu refuses to start, and the next restore goes on from there.
func putAside(dir home.Dir) (old string, err error) {
	leaving := dir.Path(home.Leaving)
	if err := os.MkdirAll(leaving, 0o700); err != nil {
		return "", err
	}
	if err := moveAll(string(dir), leaving, append(signIns(), "run", replaced, home.Leaving)...); err != nil {
		return "", errors.Join(fmt.Errorf("%w; close what uses that, and try again", err), moveAll(leaving, string(dir)), os.Remove(leaving))
	}
	if os.Remove(leaving) == nil { // it is empty
		return "", nil
	}
	// A runner that was killed has noted jobs that the restored log may not know.
	notes, _ := fs.Glob(os.DirFS(dir.Path("run")), "*.jobs")
	for _, name := range notes {
		err = errors.Join(err, os.Remove(dir.Path("run", name)))
	}
	if err := errors.Join(err, os.MkdirAll(dir.Path(replaced), 0o700)); err != nil {
		return "", err
	}
	old = dir.Path(replaced, time.Now().Format(Stamp+".000"))
	return old, os.Rename(leaving, old)
}

func moveAll(from, to string, except ...string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if err == nil && !slices.Contains(except, entry.Name()) {
			err = os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return err
}
