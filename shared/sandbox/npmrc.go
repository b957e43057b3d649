package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/textfile"
)

// npm keeps its tokens among settings that it cannot work without, such as the registry's address.

func npmrc() string {
	user, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return resolve(filepath.Join(user, ".npmrc"))
}

// hideNpmTokens hides ~/.npmrc if it holds credentials, and keeps the rest of it for commands.
func (p *Policy) hideNpmTokens() {
	path := npmrc()
	text, _ := textfile.Read(path, 1<<20) // one that is not UTF-8 comes with an error, and is cleaned all the same
	if clean := withoutNpmTokens(string(text)); clean != string(text) && !within(p.Workspace, path) {
		p.Hidden, p.Npmrc = append(p.Hidden, path), strings.ToValidUTF8(clean, "")+"\n"
	}
}

// withoutNpmTokens keeps a value such as ${NPM_TOKEN}, which only names a secret.
func withoutNpmTokens(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		name := strings.ToLower(strings.Trim(key[strings.LastIndex(key, ":")+1:], " \t\"';#"))
		value = strings.Trim(value, " \t\n\"'")
		named := strings.HasPrefix(value, "${") && strings.Index(value, "}") == len(value)-1
		if !named && slices.Contains([]string{"_auth", "_authtoken", "_password", "key", "otp"}, name) {
			continue
		}
		if scheme, rest, isURL := strings.Cut(line, "://"); isURL && !strings.Contains(name, "proxy") {
			host, _, _ := strings.Cut(rest, "/")
			if at := strings.LastIndex(host, "@"); at >= 0 && !strings.Contains(host, "${") {
				line = scheme + "://" + rest[at+1:]
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// npmrcCopy lies beside the temporary folder, where no command can write.
func (p Policy) npmrcCopy() string { return p.Temp + ".npmrc" }

func (p Policy) copyNpmrc() error {
	if held, _ := os.ReadFile(p.npmrcCopy()); p.Npmrc == "" || string(held) == p.Npmrc {
		return nil
	}
	return os.WriteFile(p.npmrcCopy(), []byte(p.Npmrc), 0o600)
}
