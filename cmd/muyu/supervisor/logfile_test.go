package supervisor

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestShortenKeepsTheEndAndTheOpenLogGoesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "muyu.log")
	open, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	size, _ := open.WriteString("first\n" + strings.Repeat("x", 2*maxLog) + "last\n")
	if err := shorten(path, int64(size)); err != nil {
		t.Fatal(err)
	}
	_, _ = open.WriteString("next\n")
	old, _ := os.ReadFile(path + ".old")
	now, _ := os.ReadFile(path)
	if len(old) != maxLog || !strings.HasSuffix(string(old), "last\n") || string(now) != "next\n" {
		t.Errorf("kept %d old bytes, and the log has %d", len(old), len(now))
	}
}

func TestTheLogIsShortenedAtTheMinuteAfterItPassesFourMiB(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "muyu.log")
		go keepShort(t.Context(), path, slog.Default())
		synctest.Wait()
		for _, c := range []struct {
			written, left int
			after         time.Duration
		}{{4 << 20, 4 << 20, 61 * time.Second}, {4<<20 + 1, 4<<20 + 1, 58 * time.Second}, {4<<20 + 1, 0, 2 * time.Second}} {
			err := os.WriteFile(path, make([]byte, c.written), 0o600)
			time.Sleep(c.after) // on the bubble's clock
			if left, _ := os.ReadFile(path); err != nil || len(left) != c.left {
				t.Errorf("%+v: %d bytes are left, %v", c, len(left), err)
			}
		}
	})
}
