package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// keepOwner does nothing: on Windows the rules say who may use a file.
func keepOwner(*os.File, fs.FileInfo) {}

// keepAccess gives f the access rules of the file that it replaces, as far as this user may. Otherwise it has its folder's.
func keepAccess(f, old *os.File) {
	security, err := windows.GetSecurityInfo(windows.Handle(old.Fd()), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || security == nil {
		return
	}
	rules, _, _ := security.DACL()
	if rules == nil { // FAT has none
		return
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control, _, _ := security.Control(); control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	// By name, since f was not opened with the right to change its rules.
	_ = windows.SetNamedSecurityInfo(f.Name(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance, nil, nil, rules, nil)
}
