// Package httpd is the HTTP side of a service: a loopback listener that needs
// a token, and a route for each operation.
package httpd

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// stopGrace is how long the requests in flight get to say that the service is stopping.
const stopGrace = time.Second

// Server is one service's port.
type Server struct {
	// Failure makes the body of an error response. It may be replaced before Serve.
	Failure func(status int, e *api.Error) any

	cfg      config.Config
	name     string
	secret   api.Secret
	listener net.Listener
	echo     *echo.Echo
}

// Listen opens the named service's port. The caller must call Serve.
func Listen(cfg config.Config, name string) (*Server, error) {
	secret, err := cfg.Home.Secret()
	if err != nil {
		return nil, err
	}
	listener, err := cfg.Ports.Listen(name)
	if err != nil {
		return nil, err
	}
	s := &Server{cfg: cfg, name: name, secret: secret, listener: listener, echo: echo.New()}
	s.Failure = func(_ int, e *api.Error) any { return api.Failure{Error: e} }
	s.echo.HTTPErrorHandler = s.writeError
	s.echo.Pre(checkOrigin)
	s.Public(http.MethodGet, "/healthz", func(c echo.Context) error {
		return c.JSON(http.StatusOK, map[string]string{"service": name, "status": "ok"})
	})
	// Without a token, nobody learns which routes exist.
	s.echo.RouteNotFound("/*", s.require(api.Read, func(c echo.Context) error {
		return api.Errorf(api.NotFound, "the %s has no route %s %s; see docs/api.md", name, c.Request().Method, c.Request().URL.Path)
	}))
	return s, nil
}

// Addr is the host and port in use.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Public adds a route that needs no token.
func (s *Server) Public(method, path string, handler echo.HandlerFunc) {
	s.echo.Add(method, path, handler)
}

// Route adds a route that needs a token of the given scope.
func (s *Server) Route(method, path string, scope api.Scope, handler echo.HandlerFunc) {
	s.echo.Add(method, path, s.require(scope, handler))
}

// Serve declares the service ready, and answers until ctx ends. Requests end with ctx.
func (s *Server) Serve(ctx context.Context) error {
	defer s.listener.Close()
	if err := s.cfg.Home.Ready(api.Instance(s.name, s.cfg.Name), s.Addr()); err != nil {
		return err
	}
	server := &http.Server{
		Handler: s.echo, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(s.listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	_ = server.Shutdown(grace) // a client that is still sending, or does not read, is cut off
	_ = server.Close()
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) writeError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	if c.Request().Context().Err() != nil { // or the client has left, and reads no answer
		err = api.Errorf(api.Unavailable, "the %s is stopping", s.name)
	}
	failure := api.AsError(err)
	status := statusOf(failure.Code)
	if own, ok := errors.AsType[*echo.HTTPError](err); ok {
		status, failure = own.Code, &api.Error{Code: api.Invalid, Message: http.StatusText(own.Code)}
	}
	_ = c.JSON(status, s.Failure(status, failure))
}

func statusOf(code api.Code) int {
	switch code {
	case api.Invalid:
		return http.StatusBadRequest
	case api.Unauthorized:
		return http.StatusUnauthorized
	case api.Forbidden:
		return http.StatusForbidden
	case api.NotFound:
		return http.StatusNotFound
	case api.Conflict, api.Stale:
		return http.StatusConflict
	case api.TooLarge:
		return http.StatusRequestEntityTooLarge
	case api.Absent, api.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}
