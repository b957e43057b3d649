// Package install fetches, checks, installs and removes plugins.
package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
)

const maxBytes, maxFiles = 256 << 20, 20_000

// bulk adds up a plugin's files.
type bulk struct{ files, bytes int64 }

func (b *bulk) add(size int64) error {
	if b.files, b.bytes = b.files+1, b.bytes+size; b.files > maxFiles || b.bytes > maxBytes {
		return fmt.Errorf("it has over %d files or %d MiB; fetch the rest in an install step", maxFiles, maxBytes>>20)
	}
	return nil
}

// Stage copies a plugin into the store without running any of it. It is installed only by Commit.
func (s *Store) Stage(ctx context.Context, source string) (p plugin.Installed, err error) {
	p = plugin.Installed{Source: source, Dir: s.staging(), Revision: event.NewID()}
	from := filepath.Join(p.Dir, event.NewID())
	if isGit(source) {
		p.Commit, err = clone(ctx, source, from)
	} else if p.Source, err = filepath.Abs(source); err == nil {
		from, err = filepath.EvalSymlinks(p.Source)
	}
	if os.IsNotExist(err) {
		return p, fmt.Errorf("%s is neither a folder nor a git URL", source)
	} else if err != nil {
		return p, err
	}
	// The first reading saves copying a folder that is no plugin.
	if _, err = plugin.ReadManifest(from); err == nil {
		p.Digest, err = s.copyTree(from, p.Root())
	}
	if err == nil {
		p.Manifest, err = plugin.ReadManifest(p.Root())
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", p.Summary().Source, err)
	}
	return p, nil
}

// copyTree leaves out .git, and returns a digest of all the rest.
func (s *Store) copyTree(from, to string) (string, error) {
	var total bulk
	digest := sha256.New()
	home, _ := filepath.EvalSymlinks(string(s.cfg.Home))
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() && (entry.Name() == ".git" || path == home) {
			return fs.SkipDir
		}
		name, _ := filepath.Rel(from, path)
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if err := total.add(info.Size()); err != nil {
			return err
		}
		fmt.Fprintln(digest, name, info.Mode())
		switch target := filepath.Join(to, name); {
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type().IsRegular():
			return copyFile(path, target, info.Mode().Perm()|0o600, digest)
		case entry.Type() == fs.ModeSymlink:
			link, err := linkWithin(from, path)
			if err != nil {
				return fmt.Errorf("%s is a link to something that is not in the plugin", name)
			}
			fmt.Fprintln(digest, link)
			return os.Symlink(link, target)
		}
		return fmt.Errorf("%s is not a file, folder or link", name)
	})
	return fmt.Sprintf("%x", digest.Sum(nil)), err
}

func copyFile(from, to string, mode fs.FileMode, digest io.Writer) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(target, digest), source)
	return errors.Join(err, target.Close())
}

// linkWithin returns a link's final target as a relative path. A skill that linked outside could show the model the user's secrets.
func linkWithin(root, path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if inside, _ := filepath.Rel(root, target); err != nil || !filepath.IsLocal(inside) {
		return "", fs.ErrInvalid
	}
	return filepath.Rel(filepath.Dir(path), target)
}
