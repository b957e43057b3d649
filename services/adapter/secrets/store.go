// Package secrets keeps what the user signed in with: in the OS keychain, or else in an owner-only file.
package secrets

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// Entry is a sign-in, less its secret.
type Entry struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"base_url"` // the only server that gets the secret
	Model    string `json:"model"`
	Keychain bool   `json:"keychain,omitempty"` // the secret is there
	File     bool   `json:"-"`                  // the secret is in the file
}

// record is an entry as the file has it.
type record struct {
	Entry
	Secret string `json:"secret,omitempty"`
}

// Store is a home's sign-ins. Its file lists them all, so the keychain is only asked for what it was given.
type Store struct {
	home     home.Dir
	keychain bool
	log      *slog.Logger

	// slow is held while the keychain is in use or the records change, so
	// that a keychain's prompt holds up only those who need the keychain.
	slow sync.Mutex

	mu      sync.Mutex
	loaded  bool
	records []record          // the newest first; replaced, never changed
	fetched map[string]string // from the keychain, by provider
}

// Open reads nothing yet.
func Open(cfg config.Config) *Store {
	return &Store{home: cfg.Home, keychain: cfg.Login.Keychain, log: cfg.Log, fetched: map[string]string{}}
}

// Path is the file.
func (s *Store) Path() string { return s.home.Path("logins.json") }

func (s *Store) load() ([]record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.loaded {
		var records []record
		if err := ReadFile(s.Path(), &records); err != nil {
			return nil, err
		}
		s.records, s.loaded = records, true
	}
	return s.records, nil
}

// Check reports a file that cannot be read.
func (s *Store) Check() error {
	_, err := s.load()
	return err
}

// Entries lists the sign-ins, the newest first. If the file cannot be read there are none.
func (s *Store) Entries() (entries []Entry) {
	records, _ := s.load()
	for _, r := range records {
		r.File = r.Secret != ""
		entries = append(entries, r.Entry)
	}
	return entries
}

// Key returns a provider's secret. It is empty if there is none, or if it was saved for another server.
func (s *Store) Key(provider, baseURL string) (string, error) {
	if secret, inKeychain, err := s.atHand(provider, baseURL); !inKeychain {
		return secret, err
	}
	s.slow.Lock()
	defer s.slow.Unlock()
	if secret, inKeychain, err := s.atHand(provider, baseURL); !inKeychain {
		return secret, err
	}
	secret, err := s.keychainGet(provider)
	if err != nil {
		return "", fmt.Errorf("the keychain does not give the secret of %s (%w); unlock it, or run `muyu login` again", provider, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fetched[provider] = secret
	return secret, nil
}

// atHand is Key, as far as it goes without asking the keychain.
func (s *Store) atHand(provider, baseURL string) (secret string, inKeychain bool, err error) {
	if err := s.Check(); err != nil {
		return "", false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r, _ := without(s.records, provider)
	if strings.TrimRight(r.BaseURL, "/") != strings.TrimRight(baseURL, "/") {
		return "", false, nil
	}
	if r.Keychain {
		secret, fetched := s.fetched[provider]
		return secret, !fetched, nil
	}
	return r.Secret, false, nil
}

// Save adds or replaces a sign-in, which becomes the newest. The secret is empty for a server that needs none.
func (s *Store) Save(e Entry, secret string) error {
	s.slow.Lock()
	defer s.slow.Unlock()
	records, err := s.load()
	if err != nil {
		return err
	}
	old, others := without(records, e.Provider)
	if old.Keychain && old.BaseURL != e.BaseURL {
		// A crash must not leave the new secret under the old server's entry.
		if err := s.commit(others, e.Provider); err != nil {
			return err
		}
	}
	if e.Keychain = false; s.keychain && secret != "" {
		err := s.keychainSet(e.Provider, secret)
		if e.Keychain = err == nil; err != nil {
			s.log.Info("no keychain took the secret, so it goes to a file", "error", err)
		}
	}
	r := record{Entry: e}
	if !e.Keychain {
		r.Secret = secret
	}
	if err := s.commit(append([]record{r}, others...), e.Provider); err != nil {
		return err
	}
	if old.Keychain && !e.Keychain {
		if err := s.keychainDelete(e.Provider); err != nil {
			s.log.Warn("the secret that was replaced is still in the keychain", "provider", e.Provider, "error", err)
		}
	}
	return nil
}

// Remove forgets a sign-in and erases its secret. If the keychain refuses, the sign-in stays.
func (s *Store) Remove(provider string) error {
	s.slow.Lock()
	defer s.slow.Unlock()
	records, err := s.load()
	if err != nil {
		return err
	}
	old, others := without(records, provider)
	if old.Keychain {
		if err := s.keychainDelete(provider); err != nil {
			return fmt.Errorf("the keychain does not erase the secret of %s (%w); unlock it, and try again", provider, err)
		}
	}
	return s.commit(others, provider)
}

func (s *Store) commit(records []record, changed string) error {
	if err := WriteFile(s.Path(), records); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records = records
	delete(s.fetched, changed)
	return nil
}

// without takes a provider's record, if any, from among the others.
func without(records []record, provider string) (found record, others []record) {
	i := slices.IndexFunc(records, func(r record) bool { return r.Provider == provider })
	if i < 0 {
		return record{}, records
	}
	return records[i], slices.Concat(records[:i], records[i+1:])
}
