package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Scope is what a token may do.
type Scope string

// The scopes. Users get the first three; the others never leave Muyu's processes.
const (
	Read    Scope = "read"    // look at everything, change nothing
	Worker  Scope = "worker"  // offer tools, and claim and finish their calls
	Owner   Scope = "owner"   // all that the user can do
	Service Scope = "service" // all but publishing events
	Journal Scope = "journal" // everything
)

// Grants lists the scopes whose operations s may call.
func (s Scope) Grants() []Scope {
	switch s {
	case Read, Worker:
		return []Scope{s}
	case Owner:
		return []Scope{Read, Owner}
	case Service, Journal:
		return []Scope{Read, Worker, Owner, Service}
	}
	return nil
}

// Allows reports whether s may call an operation that needs the other scope.
func (s Scope) Allows(need Scope) bool { return slices.Contains(s.Grants(), need) }

// inboxRoot begins every subject that a reply may go to.
const inboxRoot = "_INBOX"

// Inbox is the prefix of the scope's reply subjects, which no other scope can
// listen to. Read has the one that NATS clients use by default.
func (s Scope) Inbox() string {
	if s == Read {
		return inboxRoot
	}
	return inboxRoot + "_" + string(s)
}

// Secret is the one value from which a home's tokens derive.
type Secret []byte

// Token returns the token of a scope.
func (k Secret) Token(s Scope) string {
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(s))
	return "muyu_" + string(s) + "_" + hex.EncodeToString(mac.Sum(nil)[:20])
}

// Verify returns the scope of a token, and whether the token is genuine.
func (k Secret) Verify(token string) (Scope, bool) {
	name, _, _ := strings.Cut(strings.TrimPrefix(token, "muyu_"), "_")
	return Scope(name), hmac.Equal([]byte(token), []byte(k.Token(Scope(name))))
}
