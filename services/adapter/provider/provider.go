// Package provider is the seam between the adapter and a source of replies.
package provider

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// Provider is a source of replies.
type Provider interface {
	// Reply makes one attempt, and writes the reply to out as it comes. A
	// failure is a Result too, with whatever had been said by then.
	Reply(ctx context.Context, req Request, out Sink) Result
}

// Request is a conversation, already encoded in the Chat Completions format, and who is to answer it.
type Request struct {
	Model     string // as the provider knows it; empty leaves the choice to the server
	Key       string // looked up for each request, so a new one counts at once
	Effort    string // "none" turns thinking off; empty leaves it to the server
	MaxTokens int
	Session   string // empty for a client of the HTTP port
	Summary   bool   // the reply will replace the session's history
	// TextTools says that Messages describe tools in words, and the reply may hold commands.
	TextTools bool
	Options   map[string]json.RawMessage // further members of the request, from a client of the HTTP port
	Tools     []byte                     // an array, or empty
	Messages  Messages
}

// MaxCalls is the most calls in one reply.
const MaxCalls = 256

// Sink takes a reply's two streams.
type Sink struct{ Text, Reasoning io.Writer }

// Outcome is how an attempt ended. It is the code of a model.failed event.
type Outcome string

// The outcomes. Only OK is acted on.
const (
	OK           Outcome = "ok"
	Truncated    Outcome = "truncated" // the stream ended with no finish reason
	Silent       Outcome = "silent"    // nothing came within the idle timeout
	Length       Outcome = "length"
	Filtered     Outcome = "filtered"
	Empty        Outcome = "empty"
	TooLong      Outcome = "too_long" // the request overflows the context
	BadArguments Outcome = "bad_arguments"
	MarkupLeak   Outcome = "markup_leak"
	Fault        Outcome = "error" // of the server; it may pass
	Refused      Outcome = "refused"
	NotAnAPI     Outcome = "not_found"
	RateLimited  Outcome = "rate_limited"
	Auth         Outcome = "auth"
	NoBalance    Outcome = "no_balance"
	Unreachable  Outcome = "unreachable"
	NotSetUp     Outcome = "not_set_up"
	Malformed    Outcome = "malformed" // the reply breaks the text protocol
	Blocked      Outcome = "blocked"   // never retried; Detail is the whole message, cause and remedy
)

// Result is what came of an attempt.
type Result struct {
	Outcome     Outcome
	Reply       event.Reply
	Usage       event.Usage
	CostUSD     float64 // where the server itself says
	Context     int     // in tokens, likewise
	Fingerprint string  // of the server
	Detail      string  // the server's or the system's own words
	RetryAfter  time.Duration
}
