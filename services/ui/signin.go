package ui

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/httpd"
)

const codeLife = 10 * time.Minute

// passed asks both clocks: the monotonic one stops while a laptop sleeps, and the other can be set back.
func passed(at time.Time) bool { return time.Now().After(at) || time.Now().After(at.Round(0)) }

// codes are the one-time codes that have been given out, each with its end.
type codes struct {
	mu     sync.Mutex
	expiry map[string]time.Time
}

func (c *codes) issue() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.expiry, func(_ string, at time.Time) bool { return passed(at) })
	code := rand.Text()
	c.expiry[code] = time.Now().Add(codeLife)
	return code
}

func (c *codes) redeem(code string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.expiry, code)
	return !passed(c.expiry[code])
}

// serveSignIn trades one-time codes for the owner's token, so that the token
// itself is never in a URL, an argument list or a browser's history.
func serveSignIn(server *httpd.Server, conn *api.Conn, token string) {
	given := codes{expiry: map[string]time.Time{}}
	api.CreateSignIn.Handle(conn, func(context.Context, api.None) (api.SignIn, error) {
		return api.SignIn{URL: "http://" + server.Addr() + "/#code=" + given.issue()}, nil
	})
	server.Public(http.MethodPost, "/api/signin", func(c echo.Context) error {
		req, err := httpd.Bind[struct {
			Code string `json:"code"`
		}](c)
		if err != nil {
			return err
		}
		if !given.redeem(req.Code) {
			return api.Errorf(api.Unauthorized, "this sign-in link is used up or too old; run `muyu open`")
		}
		return c.JSON(http.StatusOK, map[string]string{"token": token})
	})
}
