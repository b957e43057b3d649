package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

// SQLite takes a damaged or missing write-ahead log for the end of a crash, and
// drops those commits without a word. So a file beside the database holds the
// last seq that was acknowledged. It needs no sync: a mark that is late or lost only proves less.

// MarkSuffix follows the database's name in that of its mark.
const MarkSuffix = "-head"

func writeMark(file *os.File, seq int64) {
	_, _ = file.WriteAt(fmt.Appendf(nil, "%19d\n", seq), 0)
}

// checkMark refuses a log that has lost its end.
func checkMark(path string, head int64) error {
	text, err := os.ReadFile(path + MarkSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if marked, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err != nil || marked <= head {
		return nil
	}
	return api.Errorf(api.Damaged, "the log %s is damaged (it ends at event %d, but had %s), and Muyu writes no more to it; "+
		"use `muyu restore`, or go on without the lost events by deleting %s and the projections folder beside it",
		path, head, strings.TrimSpace(string(text)), filepath.Base(path)+MarkSuffix)
}
