// Package agent drives sessions: it folds each one's events, does what the
// state machine asks for, and takes people's commands.
package agent

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/httpd"
)

type agent struct {
	cfg     config.Config
	conn    *api.Conn
	epoch   int64
	index   *eventlog.Projection[*index]
	workers *registry

	ctx     context.Context // of the drivers
	group   *errgroup.Group
	mu      sync.Mutex
	drivers map[string]*driver // by session
	idle    atomic.Int32       // the weight of the idle drivers
	crowded chan int32         // each of those offers its weight, and leaves if that is taken
}

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	server, err := httpd.Listen(cfg, "agent")
	if err != nil {
		return err
	}
	conn, err := cfg.Connect(ctx, api.Service)
	if err != nil {
		return err
	}
	defer conn.Close()
	a := &agent{
		cfg: cfg, conn: conn, drivers: map[string]*driver{}, crowded: make(chan int32),
		index: eventlog.Project(conn, cfg.Home, indexFold()), workers: newRegistry(conn),
	}
	server.Mount(conn, func(op api.Spec) bool { return op.Owner == "agent" })
	server.Public(http.MethodGet, "/", a.toDashboard)

	a.group, a.ctx = errgroup.WithContext(ctx)
	a.group.Go(func() error { return a.index.Run(a.ctx) })
	a.group.Go(func() error {
		if err := a.recover(a.ctx); err != nil {
			return err
		}
		a.serveSessions()
		a.serveApprovals()
		a.serveTools()
		a.serveArchive()
		a.serveAutomation()
		return server.Serve(a.ctx)
	})
	return a.group.Wait()
}

// recover fences off any earlier agent, and then takes up what it left.
func (a *agent) recover(ctx context.Context) error {
	taken, err := api.TakeEpoch.Insist(ctx, a.conn, api.None{})
	if err != nil {
		return err
	}
	a.epoch = taken.Epoch
	working, err := a.working(ctx)
	for _, id := range working {
		a.driver(id)
	}
	return err
}

// working lists the sessions that have something to do without being asked.
func (a *agent) working(ctx context.Context) (ids []string, err error) {
	err = a.index.View(ctx, func(x *index, _ int64) {
		for id, activity := range x.Sessions {
			if activity.Working() {
				ids = append(ids, id)
			}
		}
	})
	return ids, err
}

func (a *agent) toDashboard(c echo.Context) error {
	ui, ok := a.cfg.Home.Lookup("ui")
	if !ok {
		return api.NotRunning("ui")
	}
	return c.Redirect(http.StatusFound, "http://"+ui.Addr+"/")
}
