package secrets

import (
	"errors"
	"time"

	"github.com/zalando/go-keyring"
)

const service = "muyu"

// unlockWait is how long a person has to answer the keychain's own prompt.
const unlockWait = time.Minute

// account holds the home's path, so that neither another home nor a copy of this one finds the secret.
func (s *Store) account(provider string) string { return provider + " in " + string(s.home) }

func (s *Store) keychainGet(provider string) (string, error) {
	return bounded(func() (string, error) { return keyring.Get(service, s.account(provider)) })
}

func (s *Store) keychainSet(provider, secret string) error {
	_, err := bounded(func() (string, error) { return "", keyring.Set(service, s.account(provider), secret) })
	return err
}

func (s *Store) keychainDelete(provider string) error {
	_, err := bounded(func() (string, error) { return "", keyring.Delete(service, s.account(provider)) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// bounded gives up on a keychain whose prompt nobody can see, as over SSH. The call itself cannot be cancelled.
func bounded(call func() (string, error)) (string, error) {
	var secret string
	done := make(chan error, 1)
	go func() {
		var err error
		secret, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return secret, err
	case <-time.After(unlockWait):
		return "", errors.New("it stayed locked")
	}
}
