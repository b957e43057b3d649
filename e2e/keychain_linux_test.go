package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// privateKeychain gives the stack a session bus and a GNOME keyring of its own, apart from the developer's.
func privateKeychain(s *stack, bus, keyring string) (keyrings string) {
	dir, err := os.MkdirTemp("", "keys") // short, since it holds sockets
	s.must(err)
	s.t.Cleanup(func() { os.RemoveAll(dir) })
	address := "unix:path=" + filepath.Join(dir, "bus")
	// A bus with no service folders starts nothing of the system's.
	s.must(os.WriteFile(filepath.Join(dir, "bus.conf"), []byte(`<busconfig><listen>`+address+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	s.env = append(s.env, "DBUS_SESSION_BUS_ADDRESS="+address)
	env := []string{"DBUS_SESSION_BUS_ADDRESS=" + address, "HOME=" + dir, "XDG_RUNTIME_DIR=" + dir}

	daemon := s.launch(exec.Command(bus, "--config-file", filepath.Join(dir, "bus.conf"), "--print-address"))
	eventually(s.t, "the bus listens", func() bool { return daemon.stdout.String() != "" })
	cmd := exec.Command(keyring, "--foreground", "--unlock", "--components=secrets")
	cmd.Env, cmd.Stdin = env, strings.NewReader("password")
	s.launch(cmd)
	eventually(s.t, "the keyring serves", func() bool {
		return exec.Command("dbus-send", "--bus="+address, "--print-reply", "--dest=org.freedesktop.secrets",
			"/org/freedesktop/secrets/collection/login", "org.freedesktop.DBus.Properties.GetAll", "string:org.freedesktop.Secret.Collection").Run() == nil
	})
	return filepath.Join(dir, ".local/share/keyrings")
}

func TestLoginUsesTheKeychain(t *testing.T) {
	bus, keyring := need(t, "dbus-daemon"), need(t, "gnome-keyring-daemon")
	s := newStack(t)
	newWebChat(s, "")
	file := filepath.Join(privateKeychain(s, bus, keyring), "login.keyring")
	settings, err := os.ReadFile(s.home.Path("config.toml"))
	s.must(err)
	s.configure(strings.Replace(string(settings), "login.keychain = false", "", 1))
	hasEntry := func() bool {
		content, _ := os.ReadFile(file) // the names of attributes are not encrypted
		return strings.Contains(string(content), "username")
	}

	wantText(t, s.login(modelKey).stdout, "The secret is in the system's keychain.")
	logins, _ := os.ReadFile(s.home.Path("logins.json"))
	wantEqual(t, "the key is in the file", strings.Contains(string(logins), modelKey), false)
	eventually(t, "the keyring has it", hasEntry)
	s.awaitGone()
	s.ok("run", "hi")
	s.ok("logout")
	eventually(t, "the keyring has lost it", func() bool { return !hasEntry() })
}
