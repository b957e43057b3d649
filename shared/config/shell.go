package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// Shell is the [shell] section.
type Shell struct {
	// Program is the name or path of bash, pwsh or powershell. Empty means the system's usual one.
	Program string `toml:"program"`
	// Encoding is that of commands' output and input.
	Encoding string `toml:"encoding"`
	// JobAfter is the seconds after which a command with no timeout goes on as a job.
	JobAfter int `toml:"job_after_s"`
	// PassEnv names variables that commands get although they look like secrets.
	PassEnv []string `toml:"pass_env"`

	providers Providers // whose keys never pass
}

func defaultShell() Shell { return Shell{Encoding: "utf-8", JobAfter: 30} }

func (s Shell) check() error {
	var program, encoding error
	switch {
	case s.Language() == "":
		program = fmt.Errorf("shell.program is %q, but must be bash, pwsh or powershell, or a path to one", s.Program)
	case s.Language() == "bash" && runtime.GOOS == "windows":
		program = fmt.Errorf("shell.program is %q, but on Windows it must be pwsh or powershell", s.Program)
	case filepath.Base(s.Program) != s.Program && s.Program != "" && !filepath.IsAbs(s.Program):
		program = fmt.Errorf("shell.program is %q, but a path must be absolute", s.Program)
	}
	if _, err := htmlindex.Get(s.Encoding); err != nil {
		encoding = fmt.Errorf("shell.encoding %q is unknown; use a name such as utf-8, gbk, big5 or shift_jis", s.Encoding)
	}
	return errors.Join(program, encoding, within("shell.job_after_s", s.JobAfter, 1, 3600))
}

// Language is what commands are written in: "bash" or "powershell".
func (s Shell) Language() string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(s.Program)), ".exe")
	switch {
	case name == "pwsh", name == "powershell", s.Program == "" && runtime.GOOS == "windows":
		return "powershell"
	case name == "bash", s.Program == "":
		return "bash"
	}
	return ""
}

// WithoutSecrets returns the part of an environment that commands may see.
// Muyu's own variables and the providers' keys never pass.
func (s Shell) WithoutSecrets(env []string) []string {
	return slices.DeleteFunc(s.providers.WithoutKeys(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		if strings.HasPrefix(name, "MUYU_") || strings.HasPrefix(value, "muyu_") {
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
	if !strings.HasSuffix(name, "_PROXY") && holdsPassword(value) {
		return true
	}
	return strings.HasSuffix(name, "_PWD")
}

// holdsPassword knows URLs, also after "jdbc:", and connection strings such as "Server=db;Password=x".
func holdsPassword(value string) bool {
	_, rest, _ := strings.Cut(value, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 && strings.Contains(authority[:at], ":") {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return strings.ContainsRune("?&; ", r) }), func(field string) bool {
		key, secret, _ := strings.Cut(field, "=")
		return secret != "" && (key == "password" || key == "pwd")
	})
}
