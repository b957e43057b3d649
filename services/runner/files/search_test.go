package files

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muyu-harness/muyu/services/runner/linematch"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
)

func TestAGlobThatWouldNeverEndIsRefused(t *testing.T) {
	call := api.Call{Cwd: t.TempDir()}
	for pattern, ok := range map[string]bool{
		strings.Repeat("{,}", 12) + "x": true, strings.Repeat("{,}", 60) + "x": false, strings.Repeat("?", maxPattern): true, strings.Repeat("?", 1<<20): false,
	} {
		if _, err := (tools{}).glob(t.Context(), call, globArgs{pattern}); (err == nil) != ok {
			t.Errorf("%.40s: %v", pattern, err)
		}
	}
}

func folderWith(t *testing.T, content string, names ...string) api.Call {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return api.Call{Cwd: dir}
}

func TestASearchOfAFolderEndsAfterThirtySeconds(t *testing.T) {
	call := folderWith(t, "", "a", "b")
	for each, want := range map[time.Duration]int{14 * time.Second: 2, 31 * time.Second: 1} {
		synctest.Test(t, func(t *testing.T) {
			s, _ := (tools{}).newSearch(call, "*")
			err := s.run(t.Context(), call.Cwd, func(_ context.Context, e walk.Entry) {
				s.add(1, result{Path: e.Rel})
				time.Sleep(each) // on the bubble's clock
			})
			if note := s.footer("paths"); err != nil || s.total != want || strings.Contains(note, "stopped after 30s") != (want == 1) {
				t.Errorf("at %v each: %d found, %q, %v", each, s.total, note, err)
			}
		})
	}
}

// slowly lets time pass whenever a scanner asks whether there is any left.
type slowly struct{ context.Context }

func (c slowly) Err() error {
	time.Sleep(time.Second)
	return c.Context.Err()
}

func TestASearchOfAFileKeepsWhatItFoundInTime(t *testing.T) {
	call := folderWith(t, "hit\n"+strings.Repeat("miss\n", 8*chunkSize)+"hit\n", "f")
	pattern, _ := linematch.Compile("hit")
	synctest.Test(t, func(t *testing.T) {
		s, _ := (tools{}).grepSearch(call, "f")
		err := s.scanOne(t.Context(), func(ctx context.Context, folder *os.Root, file, name string) error {
			return (&scanner{pattern.Matcher(), make([]byte, chunkSize)}).file(slowly{ctx}, folder, file, name, s)
		})
		if note := s.footer("lines"); err != nil || len(s.results) != 1 || !strings.Contains(note, "stopped after 30s") {
			t.Errorf("got %v, %q, %v", s.results, note, err)
		}
	})
}
