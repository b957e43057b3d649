package httpd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// maxBody is the largest request body.
const maxBody = 16 << 20

// Mount adds the routes of the operations that pick accepts. Each passes its request on over the bus.
func (s *Server) Mount(conn *api.Conn, pick func(api.Spec) bool) {
	faults := watchFaults(conn)
	for _, op := range api.Specs() {
		method, path, routed := strings.Cut(op.Route, " ")
		if !routed || !pick(op) {
			continue
		}
		s.Route(method, path, op.Scope, func(c echo.Context) error {
			req, err := gather(c, op.Request)
			if err != nil {
				return err
			}
			reply, err := forward(c.Request().Context(), faults(), conn, &op, req)
			if err != nil {
				return err
			}
			return c.JSONBlob(http.StatusOK, reply)
		})
	}
}

// forward does not leave the caller of a change waiting while the log cannot take it.
func forward(ctx, fault context.Context, conn *api.Conn, op *api.Spec, req []byte) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if op.Scope != api.Read {
		defer context.AfterFunc(fault, func() { cancel(context.Cause(fault)) })()
	}
	return op.Forward(ctx, conn, req)
}

// watchFaults subscribes once for all requests. Each call of next gives a context that the log's next fault ends.
func watchFaults(conn *api.Conn) (next func() context.Context) {
	var mu sync.Mutex
	ctx, cancel := context.WithCancelCause(context.Background())
	api.OnFault(conn, func(fault *api.Error) {
		mu.Lock()
		defer mu.Unlock()
		cancel(fault)
		ctx, cancel = context.WithCancelCause(context.Background())
	})
	return func() context.Context {
		mu.Lock()
		defer mu.Unlock()
		return ctx
	}
}

// Bind fills a request struct as the routes of operations do.
func Bind[Req any](c echo.Context) (Req, error) {
	var req Req
	data, err := gather(c, reflect.TypeFor[Req]())
	if err != nil {
		return req, err
	}
	if err := api.DecodeStrict(data, &req); err != nil {
		return req, api.Errorf(api.Invalid, "%v", err)
	}
	return req, nil
}

// gather joins the body, the query and the path into one JSON object for the struct type t.
func gather(c echo.Context, t reflect.Type) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, api.Errorf(api.TooLarge, "the request is over %d MiB; send less at once", maxBody>>20)
	} else if err != nil {
		return nil, err
	}
	if !utf8.Valid(body) { // decoding would quietly replace what it cannot read
		return nil, api.Errorf(api.Invalid, "the request's body is not UTF-8; in PowerShell, add -ContentType 'application/json; charset=utf-8'")
	}
	var given map[string]json.RawMessage
	if err := api.DecodeStrict(bytes.TrimPrefix(body, []byte("\ufeff")), &given); err != nil {
		return nil, api.Errorf(api.Invalid, "the request's body: %v", err)
	}
	if given == nil {
		given = map[string]json.RawMessage{}
	}
	for name, values := range c.QueryParams() {
		if value := strings.Join(values, ","); value != "" {
			given[name] = parameter(t, name, value)
		}
	}
	for _, name := range c.ParamNames() {
		value := c.Param(name)
		if c.Request().URL.RawPath != "" { // only then does echo match the path as it was sent
			value, _ = url.PathUnescape(value)
		}
		given[name] = parameter(t, name, value)
	}
	return event.JSON(given), nil
}

// parameter is a string unless its field takes something else and it reads as JSON.
func parameter(t reflect.Type, name, value string) json.RawMessage {
	for _, field := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag == name && field.Type.Kind() != reflect.String && json.Valid([]byte(value)) {
			return json.RawMessage(value)
		}
	}
	return event.JSON(value)
}
