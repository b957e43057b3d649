package config

import (
	"net/url"
	"slices"
	"strings"
)

// Shell is the [shell] section.
type Shell struct {
	// PassEnv names variables that commands get although they look like secrets.
	PassEnv []string `toml:"pass_env"`
}

func defaultShell() Shell { return Shell{} }

func (s Shell) check() error { return nil }

// WithoutSecrets returns the part of an environment that commands may see.
// Muyu's own variables and the provider's key never pass.
func (s Shell) WithoutSecrets(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		if strings.HasPrefix(name, "MUYU_") || name == DeepSeekKeyVariable || strings.HasPrefix(value, "muyu_") {
			return true
		}
		passed := slices.ContainsFunc(s.PassEnv, func(p string) bool { return strings.EqualFold(p, name) })
		return !passed && looksSecret(name, value)
	})
}

func looksSecret(name, value string) bool {
	// GIT_CONFIG_KEY_0 names a setting, and git fails if it is missing.
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") || name == "SSH_AUTH_SOCK" {
		return false
	}
	for word := range strings.SplitSeq(name, "_") {
		switch word {
		case "KEY", "KEYS", "PAT", "PASS", "AUTH", "COOKIE", "DSN", "JWT", "WEBHOOK":
			return true
		}
		for _, end := range []string{"APIKEY", "ACCESSKEY", "TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS"} {
			if strings.HasSuffix(word, end) {
				return true
			}
		}
	}
	// Commands behind a proxy cannot work without its password.
	if strings.Contains(value, "@") && !strings.HasSuffix(name, "_PROXY") {
		if u, err := url.Parse(value); err == nil {
			_, hasPassword := u.User.Password()
			return hasPassword
		}
	}
	return strings.HasSuffix(name, "_PWD")
}
