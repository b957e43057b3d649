package supervisor

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

const maxLog = 4 << 20

// keepShort shortens the log now, and once a minute until ctx ends.
func keepShort(ctx context.Context, path string, log *slog.Logger) {
	for wait := time.Duration(0); api.Sleep(ctx, wait) == nil; wait = time.Minute {
		if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
			if err := shorten(path, info.Size()); err != nil {
				log.Warn("the log's old lines were not kept", "cause", err)
			}
		}
	}
}

// shorten moves the log's end to a second file. It copies, because the services
// hold the log open, and empties the log even when there is no room for a copy.
func shorten(path string, size int64) (err error) {
	defer func() { err = errors.Join(err, os.Truncate(path, 0)) }()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := os.OpenFile(path+".old", os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(old, io.NewSectionReader(file, size-maxLog, 2*maxLog))
	return errors.Join(err, old.Close())
}
