package disk

import (
	"io/fs"
	"time"
)

// Stamp is what the file system says of a file's last change. While it is the same, so is the file.
type Stamp struct {
	Size     int64
	Modified int64 // Unix nanoseconds; programs can set it
	Changed  int64 // the same, but set only by the system, where it keeps such a time
	Inode    int64
}

// StampOf reads a stamp.
func StampOf(info fs.FileInfo) Stamp {
	s := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	s.Changed, s.Inode = identity(info)
	return s
}

// Tick is how far the stamp's clock may lag: a second change within that time may leave it the same.
func (s Stamp) Tick() time.Duration {
	if s.Changed%int64(time.Second) == 0 {
		return 2 * time.Second // FAT, HFS+, some shares
	}
	return 25 * time.Millisecond
}
