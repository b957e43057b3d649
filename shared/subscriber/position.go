package subscriber

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/textfile"
)

const folder, maxLag = "subscribers", 10_000

type position struct {
	api.Subscriber
	Log string `json:"log"`
}

func (p *position) query() api.Query {
	return api.Query{After: p.Cursor, Type: p.Type, Session: p.Session}
}

func lockName(name string) string { return "subscriber-" + name }

func lock(ctx context.Context, dir home.Dir, name string) (release func(), err error) {
	if !event.ValidName(name) {
		return nil, api.Errorf(api.Invalid, "a subscriber's name must be %s", event.NameRule)
	}
	release, err = dir.Lock(ctx, lockName(name), time.Second)
	if errors.Is(err, home.ErrRunning) {
		err = api.Errorf(api.Conflict, "the subscriber %s is running; stop it first", name)
	}
	return release, err
}

func load(dir home.Dir, name string) (*position, error) {
	p, path := &position{}, dir.Path(folder, name+".json")
	data, err := robustio.ReadFile(path)
	if err == nil && json.Unmarshal(data, p) != nil {
		err = fmt.Errorf("%s is damaged; remove the subscriber, and start it again with --after", path)
	}
	return p, err
}

// save replaces the file whole, so that a crash leaves the old position or the new.
func (p *position) save(dir home.Dir) error {
	path := dir.Path(folder, p.Name+".json")
	if err := os.MkdirAll(dir.Path(folder), 0o700); err != nil {
		return err
	}
	return textfile.Write(path, event.JSON(p))
}

// Remove forgets a subscriber that is not running.
func Remove(ctx context.Context, dir home.Dir, name string) error {
	release, err := lock(ctx, dir, name)
	if err != nil {
		return err
	}
	defer release()
	if err = os.Remove(dir.Path(folder, name+".json")); errors.Is(err, fs.ErrNotExist) {
		return api.Errorf(api.NotFound, "there is no subscriber %q", name)
	}
	return err
}

// List describes the home's subscribers.
func List(ctx context.Context, conn *api.Conn, dir home.Dir) ([]api.Subscriber, error) {
	list := []api.Subscriber{}
	entries, _ := os.ReadDir(dir.Path(folder)) // there need be none
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		p, err := load(dir, name)
		if err != nil {
			p.Subscriber = api.Subscriber{Name: name, Failing: true, Error: err.Error()}
		} else if p.Lag, err = lag(ctx, conn, p.query()); err != nil {
			return nil, err
		}
		p.Running = dir.Locked(lockName(name))
		list = append(list, p.Subscriber)
	}
	return list, nil
}

func lag(ctx context.Context, conn *api.Conn, q api.Query) (int, error) {
	q.Bare = "*"
	for n := 0; ; {
		page, err := api.ReadEvents.Call(ctx, conn, q)
		if n, q.After = n+len(page.Events), page.Scanned; err != nil || n >= maxLag || page.Scanned >= page.Head {
			return min(n, maxLag), err
		}
	}
}
