package disk

import (
	"cmp"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// record is FILE_FULL_DIR_INFO, up to its name.
type record struct {
	next, _                uint32
	_, _, _, changed       windows.Filetime
	_, _                   int64
	_, nameBytes, extended uint32
}

// nameOffset is less than the struct's size, which has padding at its end.
const nameOffset = unsafe.Offsetof(record{}.extended) + 4

// stamped is an entry with its change time, which package os leaves out.
type stamped struct {
	fs.FileInfo
	changed int64
}

// ListStamped lists a folder so that [StampOf] knows all about each entry.
func ListStamped(folder *os.File) ([]fs.DirEntry, error) {
	entries, err := folder.ReadDir(-1)
	changed, buffer := make(map[string]int64, len(entries)), make([]int64, 2<<10)
	start, class := unsafe.Pointer(&buffer[0]), uint32(windows.FileFullDirectoryRestartInfo)
	for windows.GetFileInformationByHandleEx(windows.Handle(folder.Fd()), class, (*byte)(start), uint32(8*len(buffer))) == nil {
		for r := (*record)(start); ; r = (*record)(unsafe.Add(unsafe.Pointer(r), r.next)) {
			if r.changed.HighDateTime != 0 { // FAT keeps none
				changed[windows.UTF16ToString(unsafe.Slice((*uint16)(unsafe.Add(unsafe.Pointer(r), nameOffset)), r.nameBytes/2))] = r.changed.Nanoseconds()
			}
			if r.next == 0 {
				break
			}
		}
		class = windows.FileFullDirectoryInfo
	}
	for i, e := range entries {
		if info, err := e.Info(); err == nil {
			entries[i] = fs.FileInfoToDirEntry(stamped{info, changed[e.Name()]})
		}
	}
	return entries, err
}

func identity(info fs.FileInfo) (changed, inode int64) {
	entry, _ := info.(stamped)
	return cmp.Or(entry.changed, info.ModTime().UnixNano()), 0
}

// HardLinked is false, since a listing does not tell.
func HardLinked(fs.FileInfo) bool { return false }
