package ui

import (
	"context"
	"net/http"
	"strconv"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/httpd"
	"github.com/muyu-harness/muyu/shared/live"
)

func mountEvents(server *httpd.Server, conn *api.Conn) {
	server.Route(http.MethodGet, "/api/events", api.Read, func(c echo.Context) error {
		req, err := httpd.Bind[api.StreamQuery](c)
		if err != nil {
			return err
		}
		if last := c.Request().Header.Get("Last-Event-ID"); last != "" {
			if req.After, err = strconv.ParseInt(last, 10, 64); err != nil {
				return api.Errorf(api.Invalid, "Last-Event-ID must be the seq of an event")
			}
		}
		if err := req.Validate(); err != nil {
			return api.Errorf(api.Invalid, "%v", err)
		}
		return httpd.ServeStream(c, func(ctx context.Context, stream *httpd.Stream) error {
			return streamEvents(ctx, conn, req, stream)
		})
	})
	api.ReplayLive.Handle(conn, func(_ context.Context, req api.SessionRef) (api.None, error) {
		live.Replay(conn, req.Session)
		return api.None{}, nil
	})
}

func streamEvents(ctx context.Context, conn *api.Conn, req api.StreamQuery, stream *httpd.Stream) error {
	var relay sync.WaitGroup
	defer relay.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if req.Live {
		relay.Go(func() { relayLive(ctx, conn, req.Session, stream) })
	}
	return eventlog.Each(ctx, conn, req.Query, req.Follow == nil || *req.Follow, func(records []eventlog.Record) error {
		for _, r := range records {
			stream.Add(r.Seq(), "", r)
		}
		return stream.Flush()
	})
}

func relayLive(ctx context.Context, conn *api.Conn, session string, stream *httpd.Stream) {
	deltas, stop := live.Watch(conn, session)
	defer stop()
	for {
		select {
		case d := <-deltas:
			stream.Add(0, "live", event.JSON(d))
			_ = stream.Flush() // a client that has left ends ctx
		case <-conn.Reconnected():
			live.Replay(conn, session)
		case <-ctx.Done():
			return
		}
	}
}
