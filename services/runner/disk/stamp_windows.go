package disk

import "io/fs"

// A listing on Windows has neither a change time nor a file's id.
func identity(info fs.FileInfo) (changed, inode int64) { return info.ModTime().UnixNano(), 0 }
