package ui

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/services/ui/fulltext"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/httpd"
	"github.com/muyu-harness/muyu/shared/transcript"
)

// serveArchive serves what looks across the sessions, and moves them in and out as files.
func serveArchive(cfg config.Config, conn *api.Conn, server *httpd.Server, list *eventlog.Projection[sessions], words *fulltext.Index) {
	serveSessionList(conn, list, cfg)
	serveDiskReport(cfg, conn, list)
	api.EraseIndex.Handle(conn, words.Erase)
	api.SearchSessions.Handle(conn, func(ctx context.Context, req api.FindRequest) (api.FindReply, error) {
		reply, err := words.Search(ctx, req)
		if err != nil {
			return reply, err
		}
		return reply, list.View(ctx, func(all sessions, _ int64) {
			for i, hit := range reply.Hits {
				reply.Hits[i].Title = cmp.Or(all[hit.Session], &listed{}).Title
			}
		})
	})
	server.Route(http.MethodGet, "/api/sessions/:session/export", api.Read, func(c echo.Context) error { return export(c, conn) })
	server.Route(http.MethodPost, "/api/sessions/import", api.Owner, func(c echo.Context) error {
		events, err := transcript.Parse(c.Request().Body)
		if err != nil {
			return err
		}
		ref, err := api.ImportSession.Call(c.Request().Context(), conn, api.ImportRequest{Cwd: c.QueryParam("cwd"), Events: events})
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, ref)
	})
}

type exportRequest struct {
	api.SessionRef
	Format string `json:"format"`
}

func export(c echo.Context, conn *api.Conn) error {
	req, err := httpd.Bind[exportRequest](c)
	if err != nil {
		return err
	}
	if req.Format != "" && req.Format != "markdown" && req.Format != "jsonl" {
		return api.Errorf(api.Invalid, "the format %q is unknown; use markdown or jsonl", req.Format)
	}
	t, err := transcript.Open(c.Request().Context(), conn, req.Session)
	if err != nil {
		return err
	}
	format, kind, extension := transcript.Markdown(t.Title), "text/markdown", "md"
	if req.Format == "jsonl" {
		format, kind, extension = transcript.Line, "application/jsonl", "jsonl"
	}
	c.Response().Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, req.Session, extension))
	c.Response().Header().Set("Content-Type", kind+"; charset=utf-8")
	if err = t.Write(c.Request().Context(), c.Response(), format); err != nil && c.Response().Committed {
		panic(http.ErrAbortHandler) // so that half a file does not pass for a whole one
	}
	return err
}
