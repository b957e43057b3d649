package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Behind a Unix socket may be a service that runs commands or hands out keys: Docker, D-Bus, an
// editor, ssh-agent. Where Landlock cannot refuse them, they are covered by mounts, or all sockets are refused.

// socketsFresh is how long a list of the open sockets serves new commands.
const socketsFresh = 5 * time.Second

// nameServices tell the names of users and hosts.
func nameServices() []string {
	return []string{"/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes"}
}

// outsideSockets returns the paths to cover, or else that no Unix socket may be opened.
func (p Policy) outsideSockets(writable []string) (cover []string, refused bool) {
	if p.Landlock >= abiUnixSockets {
		return nil, false
	}
	table, err := os.ReadFile("/proc/self/net/unix")
	if err != nil || !p.Namespaces {
		return nil, true
	}
	// These may be another network's, as in a container, and are then not in the table.
	cover = append(below(fmt.Sprint("/run/user/", os.Getuid()), "bus,systemd,keyring,gcr,gnupg,podman,docker.sock"),
		below("/", fmt.Sprint("run/docker.sock,run/containerd,run/podman,run/dbus,run/systemd/private,run/WSL,tmp/.X11-unix,tmp/tmux-", os.Getuid()))...)
	for line := range strings.Lines(string(table)) {
		// No mount covers an abstract socket. Those of X and D-Bus lead out.
		if p.Landlock < abiScopes && !p.Offline && (strings.Contains(line, " @/tmp/.X11-unix/") || strings.Contains(line, " @/tmp/dbus-")) {
			return nil, true
		}
		if _, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); named && !slices.Contains(cover, "/"+path) {
			cover = append(cover, "/"+path)
		}
	}
	return slices.DeleteFunc(cover, func(path string) bool {
		target, err := filepath.EvalSymlinks(path)
		return err != nil || holder(slices.Concat(writable, nameServices()), target) != ""
	}), false
}
