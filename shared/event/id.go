package event

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/rs/xid"
)

// NewID returns an id that sorts by time, which keeps the log's index compact.
// An event that follows from another derives its id from its cause instead.
func NewID() string { return xid.New().String() }

// ValidName reports whether s can name a session, message, tool, worker or
// client. Such names become NATS subject tokens and file names.
func ValidName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return s != "" && s != "_" && len(s) <= 64 && strings.Trim(s, allowed) == ""
}

// NameRule says what ValidName accepts, for error messages.
const NameRule = "1 to 64 ASCII letters, digits, - or _"

// ProjectID is the opaque id under which reports count a folder.
func ProjectID(folder string) string {
	sum := sha256.Sum256([]byte(folder))
	return hex.EncodeToString(sum[:8])
}

// BlobHash names a large body.
func BlobHash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// ClaimID is the id of a call's one tool.started event.
func ClaimID(call string) string { return call + ".started" }

// ResultID is the id of a call's one tool.finished event.
func ResultID(call string) string { return call + ".finished" }
