package secrets

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

const server, secret = "http://127.0.0.1:1/v1", "sk-very-secret"

// signedIn has a keychain in memory, which fails with keychainErr if that is set.
func signedIn(t *testing.T, keychainErr error) config.Config {
	keyring.MockInitWithError(keychainErr)
	cfg := config.Default(home.Dir(t.TempDir()))
	must(t, Open(cfg).Save(Entry{Provider: "p", BaseURL: server}, secret))
	return cfg
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantKey(t *testing.T, s *Store, baseURL, want string) {
	t.Helper()
	if got, err := s.Key("p", baseURL); got != want || err != nil {
		t.Errorf("the key for %s: got %q, %v; want %q", baseURL, got, err, want)
	}
}

func inFile(s *Store) bool {
	data, _ := os.ReadFile(s.Path())
	return strings.Contains(string(data), secret)
}

func inKeychain(s *Store) bool {
	_, err := keyring.Get(service, s.account("p"))
	return err == nil
}

func TestASecretLastsUntilItIsRemoved(t *testing.T) {
	for _, keychainErr := range []error{nil, errors.New("there is no keychain")} {
		cfg := signedIn(t, keychainErr)
		s, keychain := Open(cfg), keychainErr == nil
		if e := s.Entries()[0]; e.Keychain != keychain || e.File == keychain || inKeychain(s) != keychain || inFile(s) == keychain {
			t.Errorf("with a keychain that says %v: %+v", keychainErr, e)
		}
		if info, err := os.Stat(s.Path()); err != nil || info.Mode() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("the file: %v, %v", info, err)
		}
		wantKey(t, s, server+"/", secret)
		wantKey(t, s, "http://127.0.0.1:2/v1", "")
		must(t, s.Remove("p"))
		wantKey(t, s, server, "")
		if inFile(s) || inKeychain(s) || len(Open(cfg).Entries()) > 0 {
			t.Error("the secret outlived its removal")
		}
	}
}

func TestReplacingLeavesNoOldSecret(t *testing.T) {
	cfg := signedIn(t, nil)
	s := Open(cfg)
	wantKey(t, s, server, secret)
	must(t, s.Save(Entry{Provider: "p", BaseURL: server}, "second"))
	wantKey(t, s, server, "second")

	cfg.Login.Keychain = false
	s = Open(cfg)
	must(t, s.Save(Entry{Provider: "p", BaseURL: server}, "third"))
	if wantKey(t, s, server, "third"); inKeychain(s) || len(s.Entries()) != 1 {
		t.Errorf("left behind: %+v", s.Entries())
	}
}

func TestHomesShareNothing(t *testing.T) {
	first, other := Open(signedIn(t, nil)), config.Default(home.Dir(t.TempDir()))
	wantKey(t, Open(other), server, "")

	must(t, os.CopyFS(string(other.Home), os.DirFS(string(first.home))))
	if got, err := Open(other).Key("p", server); got != "" || err == nil {
		t.Errorf("a copy of the home got %q, %v", got, err)
	}
	must(t, Open(other).Remove("p"))
	wantKey(t, first, server, secret)
}

func TestALockedKeychainLosesNothing(t *testing.T) {
	s := Open(signedIn(t, nil))
	keyring.MockInitWithError(errors.New("locked"))
	_, err := s.Key("p", server)
	if err == nil || s.Remove("p") == nil || len(s.Entries()) != 1 {
		t.Errorf("got %v and %+v", err, s.Entries())
	}
}

func TestADamagedFileIsNamedAndKept(t *testing.T) {
	s := Open(signedIn(t, errors.New("there is no keychain")))
	must(t, os.WriteFile(s.Path(), []byte(`[{"secret":"`+secret), 0o600))
	err := s.Save(Entry{Provider: "q"}, "other")
	if err == nil || !strings.Contains(err.Error(), "logins.json is damaged") || !inFile(s) {
		t.Errorf("got %v", err)
	}
}
