package ui

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const largestSessions = 20

func serveDiskReport(cfg config.Config, conn *api.Conn, list *eventlog.Projection[sessions]) {
	api.ReportDisk.Handle(conn, func(ctx context.Context, _ api.None) (api.DiskReport, error) {
		report := api.DiskReport{Home: string(cfg.Home), KeepDays: cfg.Sessions.KeepDays, Parts: partsOf(os.DirFS(string(cfg.Home)))}
		for _, part := range report.Parts {
			report.Bytes += part.Bytes
		}
		sizes, err := api.MeasureLog.Call(ctx, conn, api.None{})
		if err == nil {
			err = list.View(ctx, func(all sessions, _ int64) { report.Sessions = all.largest(sizes) })
		}
		return report, err
	})
}

// partsOf adds up each entry of the home. A database's working files count as part of it.
func partsOf(home fs.FS) []api.DiskPart {
	sizes := map[string]int64{}
	_ = fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() { // files come and go meanwhile
			return nil
		}
		if info, err := entry.Info(); err == nil {
			name, _, _ := strings.Cut(path, "/")
			sizes[strings.TrimSuffix(strings.TrimSuffix(name, "-wal"), "-shm")] += info.Size()
		}
		return nil
	})
	parts := []api.DiskPart{}
	for name, bytes := range sizes {
		parts = append(parts, api.DiskPart{Name: name, Bytes: bytes})
	}
	slices.SortFunc(parts, func(a, b api.DiskPart) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	return parts
}

func (all sessions) largest(sizes api.LogSizes) []api.SessionSize {
	byRoot := map[*listed]int64{}
	for id, bytes := range sizes.Sessions {
		if root := all.root(id); root != nil {
			byRoot[root] += bytes
		}
	}
	found := []api.SessionSize{}
	for s, bytes := range byRoot {
		found = append(found, api.SessionSize{Session: s.Session, Title: s.Title, Bytes: bytes})
	}
	slices.SortFunc(found, func(a, b api.SessionSize) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Session, b.Session))
	})
	return found[:min(len(found), largestSessions)]
}
