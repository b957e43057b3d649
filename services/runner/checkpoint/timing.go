package checkpoint

import (
	"os"
	"path"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
)

// timing reports whether the path's last change is known to be from before or after the call.
func (c *watch) timing(w *workspace, name string, after *entry, now time.Time) (early, late bool) {
	// A time in the future comes from another machine's clock, and proves nothing.
	isLate := func(s disk.Stamp) bool {
		return time.Unix(0, s.Changed).After(c.end) && !time.Unix(0, s.Changed).After(now)
	}
	if !c.recovered { // a folder's time is that of the last change inside it
		return false, after != nil && !after.mode.IsDir() && isLate(after.Stamp)
	}
	// Early changes are found when the runner died before the call's first scan was stored.
	// Files keep their times when a folder is moved, so those of the folders above count too.
	var stamps []disk.Stamp
	if after != nil {
		stamps = append(stamps, after.Stamp)
	}
	for dir := name; dir != "."; {
		// A deletion leaves only its folder's time. The top has not moved.
		if dir = path.Dir(dir); dir == "." && len(stamps) > 0 {
			break
		}
		if info, err := os.Lstat(disk.Path(w.folder, dir)); err == nil {
			stamps = append(stamps, disk.StampOf(info))
		}
	}
	if len(stamps) == 0 {
		return false, false
	}
	return !slices.ContainsFunc(stamps, c.begunBy), isLate(stamps[0]) && (after != nil || !c.killed)
}

// begunBy reports whether the call may have begun by the time of a file's last change.
func (c *watch) begunBy(s disk.Stamp) bool {
	return !time.Unix(0, s.Changed).Before(c.start.Add(-s.Tick()))
}
