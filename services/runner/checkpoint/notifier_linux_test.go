package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
)

func TestFoldersPastTheShareOfWatchesAreListedAtEachScan(t *testing.T) {
	const files, folders = 200, 12
	r, _ := idleCall(t, "")
	for _, share := range []int{folders, folders - 1, 1} {
		w, n := newWorkspace(r.cfg, r.store, tree(t, files)), newNotifier()
		if n == nil {
			t.Skip("there is no inotify")
		}
		defer n.close()
		setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
		var allowed int
		if _, _ = fmt.Sscan(string(setting), &allowed); n.most != allowed/4 {
			t.Errorf("its share of %d watches is %d", allowed, n.most)
		}
		w.witness.notifier, n.most = n, share
		if w.scan(t.Context()); len(n.folders) == 0 {
			t.Skip("this file system cannot be watched")
		}
		for i := 0; i < files; i += 20 {
			name := fmt.Sprintf("p0/q%d/file%d.go", i/20, i)
			err := os.WriteFile(filepath.Join(w.folder, name), []byte("new"), 0o644)
			w.witness.until = time.Now().Add(time.Hour)
			if gap := w.scan(t.Context()); err != nil || gap != "" || w.index.entries[name].hash != disk.Hash([]byte("new")) {
				t.Errorf("with %d watches, %s was missed: %q, %v", share, name, gap, err)
			}
		}
		held, _ := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", n.fd))
		if watches := strings.Count(string(held), "inotify wd:"); watches != share {
			t.Errorf("%d watches are held, want %d", watches, share)
		}
	}
}
