package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Explain returns a hint for the model if a confined command's output looks as if the sandbox blocked it, or else "".
func (p Policy) Explain(output string) string {
	lower := strings.ToLower(output)
	mentions := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
	}
	denied := mentions("permission denied", "operation not permitted", "read-only file system", "eacces", "eperm", "erofs", "' is denied")
	secret := slices.IndexFunc(p.Hidden, func(path string) bool {
		relative, err := filepath.Rel(p.Workspace, path)
		named := strings.Contains(output, path) || err == nil && strings.Contains(output, relative)
		return named && exists(path) && (denied || mentions("no such file", "cannot find")) // root finds a covered folder empty
	})
	var limit string
	switch {
	case secret >= 0:
		limit = "it hides " + p.Hidden[secret] + ", which may hold credentials"
	case mentions(".git/config", ".git/hooks", "config file") && (denied || mentions("resource busy")):
		limit = "git's hooks and config are read-only (git -c NAME=VALUE sets a value for one command)"
	case mentions("kill: ") && denied:
		return "The sandbox may have blocked this: a command can signal only what it started itself. End a job with the job tool."
	case p.Npmrc != "" && mentions("e401", "e403", "e404", "eneedauth", "err_pnpm_fetch_40", "unauthorized"):
		limit = "it leaves the tokens out of ~/.npmrc"
	case mentions("no new privileges", "sudo: perm_", "sudo: unable", "sudo: effective uid", "sudo.conf is owned"):
		limit = "nothing in it gains privileges"
	case mentions("host key verification failed", "(publickey", "failed to sign", "could not read username"):
		limit = "it hides SSH keys, signing keys and stored passwords"
	case p.Offline && mentions("network is unreachable", "resolve host", "name resolution", "dial tcp", "dial udp", "connect", "eai_again", "enotfound"):
		limit = "it has no network"
	case denied || mentions("docker daemon"):
		limit = fmt.Sprintf("commands can write only in %s, $TMPDIR (%s) and build caches, and cannot reach credentials, other processes or their sockets (on some systems, any Unix socket)",
			p.Workspace, p.Temp)
	default:
		return ""
	}
	return "The sandbox may have blocked this: " + limit +
		". If the task needs it, repeat the command with outside_sandbox set to the reason, and the user is asked."
}
