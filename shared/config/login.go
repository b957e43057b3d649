package config

import "fmt"

// Login is the [login] section.
type Login struct {
	Keychain bool     `toml:"keychain"` // false keeps new secrets in the home's own file
	Browser  []string `toml:"browser"`  // a program and its arguments; empty finds Chrome, Edge or Chromium
	Page     string   `toml:"page"`     // empty is the web chat's /sign_in
}

func (l Login) check() error {
	if l.Page != "" && !isWebURL(l.Page) {
		return fmt.Errorf("login.page is %q, but must start with https:// or http://", l.Page)
	}
	return nil
}
