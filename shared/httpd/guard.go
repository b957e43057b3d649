package httpd

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
)

// checkOrigin keeps out other sites' pages, and names that were pointed at loopback.
func checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		switch strings.ToLower((&url.URL{Host: r.Host}).Hostname()) {
		case "127.0.0.1", "localhost", "::1":
		default:
			return api.Errorf(api.Forbidden, "the host %q is refused; use 127.0.0.1 or localhost", r.Host)
		}
		if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
			return api.Errorf(api.Forbidden, "requests from the origin %q are refused", origin)
		}
		c.Response().Header().Set("X-Content-Type-Options", "nosniff")
		return next(c)
	}
}

func (s *Server) require(need api.Scope, next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
		scope, ok := s.secret.Verify(strings.TrimSpace(token))
		if !ok || !strings.EqualFold(scheme, "Bearer") {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return api.Errorf(api.Unauthorized, "the token is missing or wrong; send `Authorization: Bearer TOKEN` with one from `muyu token`")
		}
		if !scope.Allows(need) {
			return api.Errorf(api.Forbidden, "a %s token cannot do this; use `muyu token --scope %s`", scope, need)
		}
		c.Response().Header().Set("Cache-Control", "no-store")
		return next(c)
	}
}
