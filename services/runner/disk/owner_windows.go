package disk

import (
	"io/fs"
	"os"
)

// On Windows a new file inherits its folder's access rules.
func keepOwner(*os.File, fs.FileInfo) {}
