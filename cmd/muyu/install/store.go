package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// Store is the home's plugins folder, held by one command at a time. A plugin is installed
// once its record is there; whatever no record names is swept away, so a kill leaves no half.
type Store struct {
	cfg  config.Config
	conn *api.Conn
	lock *flock.Flock
}

// Open takes the store. The caller must Close it.
func Open(cfg config.Config, conn *api.Conn) (*Store, error) {
	s := &Store{cfg: cfg, conn: conn, lock: flock.New(cfg.Home.Path("run", "plugins.lock"))}
	if taken, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !taken {
		return nil, errors.New("another `muyu plugin` is at work; wait for it to finish")
	}
	return s, nil
}

// Close removes all that is not installed.
func (s *Store) Close() error {
	defer s.lock.Close()
	installed := map[string]plugin.Installed{}
	for _, p := range plugin.List(s.cfg.Home) {
		installed[p.Dir] = p
	}
	var err error
	for _, dir := range folders(s.cfg.Home.Path("plugins")) {
		p, ok := installed[dir]
		if !ok && (dir == s.staging() || ours(dir)) {
			err = errors.Join(err, removeAll(dir))
		} else if ok && p.Problem == "" {
			for _, inner := range folders(dir) {
				if inner != p.Root() && inner != p.Data() {
					err = errors.Join(err, removeAll(inner))
				}
			}
		}
	}
	_ = os.Remove(s.cfg.Home.Path("plugins")) // if it is empty
	return err
}

// marker tells the store's folders from one that the user keeps there, such as a plugin's source.
const marker = ".made-by-muyu"

func ours(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

func (s *Store) staging() string { return s.cfg.Home.Path("plugins", ".staging") }

func folders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // there need be none
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// removeAll also removes what an install step made read-only, as Go's module cache is.
func removeAll(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Find returns an installed plugin.
func (s *Store) Find(name string) (plugin.Installed, error) {
	for _, p := range plugin.List(s.cfg.Home) {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
	}
	return plugin.Installed{}, fmt.Errorf("there is no plugin %q; see `muyu plugin list`", name)
}

// Commit runs a staged plugin's install steps and puts it in the place of old, which may be the zero value.
// The steps run in its final folder, because virtual environments and the like remember their path.
func (s *Store) Commit(ctx context.Context, p, old plugin.Installed) error {
	staged := p.Root()
	p.Dir = s.cfg.Home.Path("plugins", p.Name)
	err := errors.Join(os.MkdirAll(p.Data(), 0o700), os.WriteFile(filepath.Join(p.Dir, marker), nil, 0o600), os.Rename(staged, p.Root()))
	if err != nil {
		return err
	}
	for _, step := range p.Install {
		if err := s.run(ctx, p, step); err != nil {
			return fmt.Errorf("the install step %s failed, so %s was not installed: %w", show(step.Args()), p.Name, err)
		}
	}
	if err := textfile.Write(filepath.Join(p.Dir, plugin.RecordFile), event.JSON(p)); err != nil {
		return err
	}
	return s.settle(ctx, old, p)
}

// run lends a step the terminal, for the passwords and questions that it may have.
func (s *Store) run(ctx context.Context, p plugin.Installed, step plugin.Program) error {
	expand := plugin.Expander{Own: p.Variables()}
	command := expand.Command(step.Args(), p.Root(), s.cfg.Shell.WithoutSecrets(os.Environ()), step.Env)
	program, err := command.Path()
	if err = errors.Join(expand.Err, err); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// Remove stops a plugin's programs, and leaves its files to Close.
func (s *Store) Remove(ctx context.Context, p plugin.Installed) error {
	if err := s.revoke(ctx, p); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(p.Dir, plugin.RecordFile)); err != nil {
		return err
	}
	return s.settle(ctx, p, plugin.Installed{})
}
