package config

import (
	"fmt"
	"net/url"
)

// Login is the [login] section.
type Login struct {
	Keychain bool     `toml:"keychain"` // false keeps new secrets in the home's own file
	Browser  []string `toml:"browser"`  // a program and its arguments; empty finds Chrome, Edge or Chromium
	Page     string   `toml:"page"`     // empty is the web chat's /sign_in
}

func (l Login) check() error {
	if u, err := url.Parse(l.Page); l.Page != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("login.page is %q, but must start with https:// or http://", l.Page)
	}
	return nil
}
