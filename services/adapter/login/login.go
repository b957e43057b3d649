// Package login signs the user in to providers: it tests what they give, and keeps it if it works.
package login

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

type desk struct {
	cfg   config.Config
	conn  *api.Conn
	store *secrets.Store
	web   func() *deepseekweb.Chat

	mu          sync.Mutex
	closeWindow context.CancelFunc
	window      sync.Mutex // held while a browser uses the profile
}

// Serve handles the operations until conn closes.
func Serve(conn *api.Conn, cfg config.Config, store *secrets.Store, web func() *deepseekweb.Chat) {
	d := &desk{cfg: cfg, conn: conn, store: store, web: web, closeWindow: func() {}}
	d.eraseProfile() // a crash may have left one, with the token in it
	api.ListLogins.Handle(conn, d.list)
	api.LogIn.Handle(conn, d.logIn)
	api.LogOut.Handle(conn, d.logOut)
	api.CancelLogin.Handle(conn, func(context.Context, api.None) (api.None, error) {
		d.replaceWindow(func() {})
		return api.None{}, nil
	})
}

func (d *desk) list(context.Context, api.None) (api.LoginList, error) {
	list, providers := api.LoginList{Logins: []api.Login{}}, d.cfg.Now().Providers.All()
	for _, e := range d.store.Entries() {
		l := api.Login{Provider: e.Provider, URL: e.BaseURL, Model: e.Model, Keychain: e.Keychain}
		if e.File {
			l.File = d.store.Path()
		}
		if name := providers[e.Provider].KeyEnv; strings.TrimSpace(os.Getenv(name)) != "" {
			l.Variable = name
		}
		list.Logins = append(list.Logins, l)
	}
	delete(providers, config.EnvProvider)
	delete(providers, config.DeepSeekWeb)
	list.Providers = slices.Sorted(maps.Keys(providers))
	return list, d.store.Check()
}

func (d *desk) logIn(ctx context.Context, req api.LoginRequest) (api.LoginResult, error) {
	a, err := readAttempt(req, d.cfg.Now().Providers.All())
	if err = cmp.Or(err, d.store.Check()); err != nil {
		return api.LoginResult{}, err
	}
	var result api.LoginResult
	if a.Provider == config.DeepSeekWeb {
		result = d.tryWebChat(ctx, &a, req.Browser)
	} else {
		result = a.try(ctx)
	}
	if result.Outcome != api.LoginOK && result.Outcome != api.LoginNoBalance {
		return result, nil
	}
	if err := d.store.Save(a.Entry, a.key); err != nil {
		return api.LoginResult{}, err
	}
	list, err := d.list(ctx, api.None{})
	if i := slices.IndexFunc(list.Logins, func(l api.Login) bool { return l.Provider == a.Provider }); i >= 0 {
		result.Login = &list.Logins[i]
	}
	return result, cmp.Or(err, d.announce(ctx, a.Provider, true))
}

func (d *desk) tryWebChat(ctx context.Context, a *attempt, browser bool) api.LoginResult {
	if browser {
		var result api.LoginResult
		if a.key, result = d.tokenFromBrowser(ctx, a.BaseURL); a.key == "" {
			return result
		}
	}
	// The site has only just issued the browser's token, so that needs no check.
	return a.judge(d.web().Admit(ctx, a.key, !browser))
}

func (d *desk) logOut(ctx context.Context, ref api.LoginRef) (api.None, error) {
	name := strings.ToLower(ref.Provider)
	if !slices.ContainsFunc(d.store.Entries(), func(e secrets.Entry) bool { return e.Provider == name }) {
		return api.None{}, cmp.Or(d.store.Check(), api.Errorf(api.NotFound, "you are not signed in to that provider; see `muyu login --list`"))
	}
	if err := d.store.Remove(name); err != nil {
		return api.None{}, err
	}
	return api.None{}, d.announce(ctx, name, false)
}

func (d *desk) announce(ctx context.Context, provider string, signedIn bool) error {
	_, err := eventlog.Append(ctx, d.conn, event.New(event.NewID(), "", event.LoginChanged{Provider: provider, SignedIn: signedIn}))
	return err
}
