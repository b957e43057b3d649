package checkpoint

import (
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

// guardNewRepositories is here because only a scan finds them. The user's git goes into one as it would into a submodule.
func (r *Recorder) guardNewRepositories(w *workspace, c *watch) {
	for name := range c.before {
		if !c.call.Confined || c.recovered || path.Base(name) != ".git" || name == ".git" || c.before[name] != nil && c.before[name].mode.IsDir() {
			continue
		}
		full := disk.Path(w.folder, name)
		info, err := os.Lstat(full)
		if err != nil {
			continue
		} else if stamp := disk.StampOf(info); time.Unix(0, stamp.Changed).Before(c.start.Add(-stamp.Tick())) {
			continue // its folder was only moved
		}
		if said := sandbox.GuardNewGit(w.folder, filepath.Dir(full)).Check(true); said != "" {
			notice := event.NoticePosted{Kind: "job", Body: event.Text{Text: said}}
			if _, err := eventlog.Append(r.ctx, r.conn, event.New(event.NewID(), c.call.Session, notice)); err != nil {
				r.cfg.Log.Warn("notice not recorded", "call", c.call.Call, "error", err)
			}
		}
	}
}
