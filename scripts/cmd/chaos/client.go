//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// client reaches the operations as a user's script does: on NATS, or else on HTTP.
type client struct {
	*stack
	conn  *api.Conn
	token string
}

// overHTTP is the same client without its NATS.
func (c client) overHTTP() client { return client{stack: c.stack, token: c.token} }

// call repeats a request until it is answered, as docs/api.md says to.
func call[Req, Reply any](ctx context.Context, c client, op api.Op[Req, Reply], req Req) (reply Reply, err error) {
	for {
		var data []byte
		if c.conn != nil {
			data, err = op.Forward(ctx, c.conn, event.JSON(req))
		} else {
			data, err = c.send(ctx, op.Route, event.JSON(req))
		}
		if err == nil {
			return reply, json.Unmarshal(data, &reply)
		}
		if !api.Is(err, api.Absent) && !api.Is(err, api.Unavailable) || api.Sleep(ctx, 50*time.Millisecond) != nil {
			return reply, fmt.Errorf("%s %.200s: %w", op.Name, event.JSON(req), err)
		}
	}
}

// send spreads a request's fields over a route's path, and its query or body.
func (c client) send(ctx context.Context, route string, request []byte) ([]byte, error) {
	method, path, _ := strings.Cut(route, " ")
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(request, &fields); err != nil {
		return nil, err
	}
	query := url.Values{}
	for name, value := range fields {
		switch text := strings.Trim(string(value), `"`); {
		case strings.Contains(path, ":"+name):
			path = strings.Replace(path, ":"+name, url.PathEscape(text), 1)
			delete(fields, name)
		case method == http.MethodGet:
			query.Set(name, text)
			delete(fields, name)
		}
	}
	response, err := c.open(ctx, method, path+"?"+query.Encode(), event.JSON(fields), "")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	var failure api.Failure
	switch {
	case err != nil:
		return nil, api.Errorf(api.Unavailable, "%v", err)
	case response.StatusCode == http.StatusOK:
		return data, nil
	case json.Unmarshal(data, &failure) != nil || failure.Error == nil:
		return nil, fmt.Errorf("%s: %s", response.Status, data)
	}
	return nil, failure.Error
}

// open makes a request of the ui, wherever that listens now.
func (c client) open(ctx context.Context, method, path string, body []byte, lastEventID string) (*http.Response, error) {
	ui, ok := c.home.Lookup("ui")
	if !ok {
		return nil, api.Errorf(api.Absent, "the ui is not running")
	}
	r, err := http.NewRequestWithContext(ctx, method, "http://"+ui.Addr+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	if lastEventID != "" {
		r.Header.Set("Last-Event-ID", lastEventID)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, api.Errorf(api.Unavailable, "%v", err)
	}
	return response, nil
}

// unless forgives a failure that a repeated request may rightly meet.
func unless(code api.Code, err error) error {
	if api.Is(err, code) {
		return nil
	}
	return err
}
