package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxFile is the size of the largest file that is read whole, edited or captured.
const MaxFile = 16 << 20

// The reasons why a file cannot be loaded or replaced.
var (
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFile>>20)
	ErrChanged  = errors.New("it changed at that very moment")
)

// File is what a path holds: a regular file, a link or a folder. A nil *File is nothing.
type File struct {
	Mode    fs.FileMode
	Content []byte // a link's is its target
}

// Mode keeps the parts of a mode that a File has.
func Mode(m fs.FileMode) fs.FileMode {
	if m&fs.ModeSymlink != 0 {
		return fs.ModeSymlink
	}
	return m & (fs.ModeType | fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
}

// Hash names some content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:20])
}

// Equal reports whether two files are the same in kind, mode and content.
func (f *File) Equal(g *File) bool {
	return f == g || f != nil && g != nil && f.Mode == g.Mode && bytes.Equal(f.Content, g.Content)
}

// Load returns what is at an absolute path, following no link.
func Load(path string) (*File, error) {
	root, err := OpenFolder(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer root.Close()
	return LoadIn(root, strings.Replace(filepath.Base(path), string(filepath.Separator), ".", 1))
}

// LoadIn is Load for a name in an open folder.
func LoadIn(root *os.Root, name string) (*File, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return &File{Mode: Mode(info.Mode())}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		return &File{Mode: fs.ModeSymlink, Content: []byte(target)}, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > MaxFile:
		return nil, ErrTooLarge
	}
	f, opened, err := OpenRegular(root, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if !os.SameFile(info, opened) {
		return nil, ErrChanged
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(f, MaxFile+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFile {
		return nil, ErrTooLarge
	}
	return &File{Mode: Mode(info.Mode()), Content: content.Bytes()}, nil
}
