package deepseekweb

import (
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// kind is what went wrong, in the site's own distinctions.
type kind string

const (
	truncated   kind = "truncated"  // the stream ended before the reply did
	incomplete  kind = "incomplete" // the site stopped the reply
	silent      kind = "silent"
	length      kind = "length"
	filtered    kind = "filtered"
	empty       kind = "empty"
	tooLong     kind = "too_long"
	fault       kind = "error"
	refused     kind = "refused"
	unreachable kind = "unreachable"
	busy        kind = "busy"
	rateLimited kind = "rate_limited"
	auth        kind = "auth"
	badProof    kind = "pow"
	rejected    kind = "client_rejected"
	stale       kind = "stale_conversation"
	muted       kind = "muted"
	banned      kind = "banned"
	challenged  kind = "challenged"
)

// The site sends no Retry-After, and its limits last long.
const rateLimitWait, busyWait = time.Minute, 15 * time.Second

type failure struct {
	kind    kind
	code    string // the site's, if it gave one
	message string
	until   time.Time // when a mute ends, if the site said
}

// kindOfReason classifies the finish_reason of an error event.
func kindOfReason(reason string) kind {
	switch reason {
	case "rate_limit_reached":
		return rateLimited
	case "expert_busy_use_default", "parallel_chat_limit", "generation_timeout":
		return busy
	case "generation_err":
		return incomplete
	case "input_exceeds_limit", "context_length_exceeded":
		return tooLong
	case "unsupported_client_by_model":
		return rejected
	}
	return refused
}

// kindOfCode classifies a JSON reply's code or, if that is 0, its biz_code.
func kindOfCode(code int) kind {
	switch code {
	case 40002, 40003:
		return auth
	case 40005:
		return rejected
	case 40300, 40301:
		return badProof
	case 1, 26:
		return stale
	case 5:
		return muted
	case 10, 11:
		return banned
	}
	return refused
}

// halts reports whether nothing more may be sent.
func (f *failure) halts() bool { return f.kind == muted || f.kind == banned || f.kind == challenged }

// result puts the failure in the adapter's terms, with the token taken out of the site's words.
func (f *failure) result(token string) provider.Result {
	said := strings.Join(strings.Fields(strings.ReplaceAll(f.message, token, "[token]")), " ")
	r := provider.Result{Detail: fmt.Sprintf("%.300s", said)}
	block := func(cause, remedy string) {
		r.Outcome, r.Detail = provider.Blocked, cause+" ("+r.Detail+"); "+remedy
	}
	const untilLogin = "Muyu sends it nothing more until you run `muyu login deepseek-web` again; an API key is not affected"
	switch f.kind {
	case muted:
		if f.until.IsZero() {
			block("DeepSeek has muted this account", untilLogin)
		} else {
			block("DeepSeek has muted this account until "+f.until.Local().Format("2006-01-02 15:04 MST"),
				"Muyu sends it nothing until then; an API key is not affected")
		}
	case banned:
		block("DeepSeek has barred this account or device", untilLogin)
	case challenged:
		block("DeepSeek's firewall answered with a challenge, which Muyu does not solve", untilLogin)
	case rejected:
		block("the web chat refused this client or model", "try deepseek-web/deepseek-v4-flash, or set providers.deepseek-web.client_version to the site's version")
	case badProof:
		block("the web chat takes no proof of work from Muyu", "the site may have changed; use an API key instead")
	case rateLimited:
		r.Outcome, r.RetryAfter = provider.RateLimited, rateLimitWait
	case busy:
		r.Outcome, r.RetryAfter = provider.RateLimited, busyWait
	case incomplete:
		r.Outcome = provider.Truncated
	case stale:
		r.Outcome = provider.Refused
	default: // the others have the adapter's own names
		r.Outcome = provider.Outcome(f.kind)
	}
	return r
}
