package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/home"
)

// saveWait is how long a projection has to save itself after a deletion.
const saveWait = 2 * time.Second

// Outdate returns once no projection's file is from before seq. A running projection
// saves itself when a session is deleted; the file of any other is removed.
func Outdate(ctx context.Context, dir home.Dir, seq int64) error {
	files, err := os.ReadDir(dir.Path("projections"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	deadline := time.Now().Add(saveWait)
	for _, file := range files {
		path := dir.Path("projections", file.Name())
		for err == nil && strings.HasSuffix(path, ".json") && savedBefore(path, seq) {
			if time.Now().After(deadline) {
				err = os.RemoveAll(path)
			} else {
				err = api.Sleep(ctx, 5*time.Millisecond)
			}
		}
	}
	return err
}

func savedBefore(path string, seq int64) bool {
	var saved snapshot[struct{}]
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &saved) != nil { // a torn file may be from any time
		return !errors.Is(err, fs.ErrNotExist)
	}
	if saved.Sum == "" && saved.Log == "" { // a cache that is not made from the log
		return false
	}
	return !intact(data) || saved.Cursor < seq
}
