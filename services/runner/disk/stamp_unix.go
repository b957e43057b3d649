//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// ListStamped lists a folder so that [StampOf] knows all about each entry.
func ListStamped(folder *os.File) ([]fs.DirEntry, error) { return folder.ReadDir(-1) }

// HardLinked reports whether a file has more than one name.
func HardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
