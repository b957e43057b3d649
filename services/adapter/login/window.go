package login

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/login/browser"
	"github.com/muyu-harness/muyu/shared/api"
)

const signInWait = 10 * time.Minute

// profile is in the home, where the sandbox keeps commands from reading it.
func (d *desk) profile() string { return d.cfg.Home.Path("login-profile") }

// replaceWindow closes the browser that is open, if any.
func (d *desk) replaceWindow(closeNext context.CancelFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closeWindow()
	d.closeWindow = closeNext
}

// tokenFromBrowser shows the site's login page until it holds a token. Without one, the result says why.
func (d *desk) tokenFromBrowser(ctx context.Context, site string) (token string, result api.LoginResult) {
	ctx, cancel := context.WithTimeout(ctx, signInWait)
	defer cancel()
	d.replaceWindow(cancel)
	d.window.Lock()
	defer d.window.Unlock()
	defer d.eraseProfile()

	page := cmp.Or(d.cfg.Login.Page, strings.TrimRight(site, "/")+"/sign_in")
	window := browser.Window{Command: d.cfg.Login.Browser, Env: d.cfg.Now().Providers.WithoutKeys(os.Environ()), Profile: d.profile(), URL: page}
	err := window.Watch(ctx, []string{page, site}, "userToken", func(stored string) bool {
		token, _ = readSecret(stored, true) // it is there, with a null value, before the user signs in
		return token != ""
	})
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		result = api.LoginResult{Outcome: api.LoginCancelled, Message: "nobody signed in within ten minutes"}
	case ctx.Err() != nil || errors.Is(err, browser.ErrClosed):
		result = api.LoginResult{Outcome: api.LoginCancelled, Message: "the browser was closed before you signed in"}
	default:
		result = api.LoginResult{Outcome: api.LoginFailed, Message: err.Error() + "; paste the token instead, or set login.browser"}
	}
	return token, result
}

// eraseProfile tries for a while, since a browser's helpers outlive it by a moment.
func (d *desk) eraseProfile() {
	err := os.RemoveAll(d.profile())
	for tries := 0; err != nil && tries < 20; tries++ {
		time.Sleep(100 * time.Millisecond)
		err = os.RemoveAll(d.profile())
	}
	if err != nil {
		d.cfg.Log.Warn("the sign-in browser's profile is left until the next start", "error", err)
	}
}
