//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func openDatabase(path string) (*sql.DB, error) {
	return sql.Open("sqlite3", "file:"+url.PathEscape(path)+"?mode=rw")
}

func (t *trial) checkDatabases(context.Context) error {
	return filepath.WalkDir(string(t.home), func(path string, _ fs.DirEntry, err error) error {
		if path == t.home.Path("projections") { // none of them is SQLite's
			return fs.SkipDir
		} else if err != nil || filepath.Ext(path) != ".db" {
			return err
		}
		db, err := openDatabase(path)
		if err != nil {
			return err
		}
		defer db.Close()
		var verdict string
		if err := db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict); err != nil || verdict != "ok" {
			t.broke(intact, "%s: %v", path, cmp.Or(err, errors.New(verdict)))
		}
		t.count("databases checked")
		return nil
	})
}

// checkProjections compares what the projections say, having lived through it all, with what they say once they are made anew.
func (t *trial) checkProjections(ctx context.Context) error {
	lived, err := t.survey(ctx)
	if err != nil {
		return replays.breaks(err)
	}
	if err := os.RemoveAll(t.home.Path("projections")); err != nil {
		return err
	}
	replayed, err := t.survey(ctx)
	if err != nil {
		return replays.breaks(err)
	}
	for name, want := range replayed {
		got, at := lived[name], 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		if from := max(0, at-80); !bytes.Equal(got, want) {
			t.broke(replays, "%s has …%.160s…, and a replay …%.160s…", name, got[from:], want[from:])
		}
		t.count("views of projections compared")
	}
	return nil
}

// survey starts the stack and asks each projection. It then stops the stack, and adds the states that were saved.
func (t *trial) survey(ctx context.Context) (map[string][]byte, error) {
	if err := t.up(ctx); err != nil {
		return nil, err
	}
	views := map[string][]byte{}
	var failures error
	ask := func(op *api.Spec, request any) {
		reply, err := call(ctx, t.overHTTP(), api.Op[any, json.RawMessage]{Spec: op}, request)
		views[fmt.Sprintf("%s %s", op.Name, event.JSON(request))], failures = reply, errors.Join(failures, err)
	}
	ask(api.ListSessions.Spec, api.ListRequest{Limit: math.MaxInt32})
	for _, by := range api.ByDay.Values() {
		ask(api.ReadLedger.Spec, api.LedgerRequest{By: api.Grouping(by)})
	}
	for _, query := range []string{"木鱼", "prune", "END", tick} {
		ask(api.SearchSessions.Spec, api.FindRequest{Query: query, Limit: 1000})
	}
	for _, op := range []*api.Spec{api.ListApprovals.Spec, api.ListSchedules.Spec, api.ListRules.Spec} {
		ask(op, api.None{})
	}
	if err := errors.Join(failures, t.interrupt(ctx, t.supervisor)); err != nil {
		return nil, err
	}
	files, err := filepath.Glob(t.home.Path("projections", "*.json"))
	for _, file := range files {
		var saved struct{ State any }
		data, unread := os.ReadFile(file)
		err = errors.Join(err, unread, json.Unmarshal(data, &saved))
		views[filepath.Base(file)] = event.JSON(withoutEmpty(saved.State))
	}
	return views, err
}

// withoutEmpty makes a list or an object that has been emptied equal to one that was never filled.
func withoutEmpty(value any) any {
	switch v := value.(type) {
	case []any:
		if len(v) == 0 {
			return nil
		}
	case map[string]any:
		for key := range v {
			if v[key] = withoutEmpty(v[key]); v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	}
	return value
}
