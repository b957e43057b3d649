package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/muyu-harness/muyu/services/bus/journal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// The free bytes below which the disk is a warning, and a fault.
const lowSpace, noSpace = 1e9, 100e6

func databaseAlone(ctx context.Context, dir home.Dir) Finding {
	path := dir.Path("log.db")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fine("database", "there is none yet")
	}
	events, err := journal.Inspect(ctx, path)
	if err != nil {
		return fault("database", err.Error())
	}
	stores, _ := fs.Glob(os.DirFS(string(dir)), "checkpoints/*/store.db")
	for _, store := range stores {
		if err := journal.CheckPages(ctx, dir.Path(store)); err != nil {
			return Finding{"database", Fault, dir.Path(store) + " cannot be read: " + err.Error(),
				"use `muyu restore`, or delete its folder; the sessions then stay, but their earlier steps cannot be undone"}
		}
	}
	return fine("database", "%d events, and every page is sound", events)
}

func databaseRunning(ctx context.Context, cfg config.Config, conn *api.Conn) Finding {
	head, err := api.ReadHead.Call(ctx, conn, api.None{})
	if err != nil {
		return silent("database", cfg, err)
	} else if head.Fault != nil {
		return fault("database", head.Fault.Message)
	}
	return fine("database", "%d events; with Muyu stopped, this checks every page too", head.Seq)
}

func disk(dir home.Dir) Finding {
	probe, err := os.CreateTemp(string(dir), "doctor-")
	if err == nil {
		_, err = probe.WriteString("木鱼")
		err = errors.Join(err, probe.Sync(), probe.Close(), os.Remove(probe.Name()))
	}
	var free uint64
	if err == nil {
		free, err = freeSpace(string(dir))
	}
	if err != nil {
		return Finding{"disk", Fault, err.Error(), "make room and check that the folder is yours, or set MUYU_HOME to another"}
	}
	return judgeSpace(free)
}

func judgeSpace(free uint64) Finding {
	if free >= lowSpace {
		return fine("disk", "%.1f GB free", float64(free)/1e9)
	}
	state := Warning
	if free < noSpace {
		state = Fault
	}
	return Finding{"disk", state, fmt.Sprintf("only %d MB free", free/1e6), "make room; `muyu sessions disk` shows Muyu's share, and `muyu sessions delete` frees it"}
}
