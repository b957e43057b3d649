package adapter

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	longestBackoff = 10 * time.Second
	// A server that asks for a longer wait than this gets none: the person decides.
	longestRetryAfter = 5 * time.Minute
	// The model's own slips are retried less, since each costs a whole reply.
	slipRetries = 2
)

type retry int

const (
	never retry = iota
	asSlip
	asFault
)

type explanation struct {
	message string // the cause and the remedy
	retry   retry
}

func (m model) explain(r provider.Result) explanation {
	detail := ""
	if r.Detail != "" {
		detail = " (" + r.Detail + ")"
	}
	say := func(retry retry, cause, remedy string) explanation {
		return explanation{cause + detail + "; " + remedy, retry}
	}
	const later = "try again later"
	switch r.Outcome {
	case provider.NotSetUp:
		if m.source.name == "" { // no provider has a model of that name
			return explanation{r.Detail, never}
		}
		return explanation{"the provider " + m.source.name + " is not set up: " + r.Detail, never}
	case provider.Blocked:
		return explanation{r.Detail, never}
	case provider.Auth:
		return say(never, m.source.host+" refused the key", m.keyRemedy())
	case provider.NoBalance:
		return say(never, "the account at "+m.source.host+" has no balance", "top it up")
	case provider.NotAnAPI:
		return say(never, m.source.host+" has no such model or API", "check the model's name and "+m.source.urlSetting()+", which usually ends in /v1")
	case provider.TooLong:
		return say(never, "the conversation overflows the model's context", "start a new session, or use a model with a larger context")
	case provider.Filtered:
		return say(never, m.source.host+" filtered the reply", "put the request another way")
	case provider.Refused:
		return say(never, m.source.host+" refused the request", "check the model's name and settings")
	case provider.Length:
		return say(asSlip, "the reply hit the model's output limit", "ask for less at once, or raise adapter.max_tokens")
	case provider.BadArguments, provider.MarkupLeak, provider.Malformed:
		return say(asSlip, "the model made a malformed tool call", "try again, or use another model")
	case provider.Empty:
		return say(asSlip, "the model gave an empty reply", "try again, or check that the conversation fits its context")
	case provider.Unreachable:
		return say(asFault, "cannot reach "+m.source.host, "check that it is running, the network, and "+m.source.urlSetting())
	case provider.RateLimited:
		return say(asFault, m.source.host+" is limiting requests", later)
	case provider.Silent:
		return say(asFault, m.source.host+" went silent", later+", or raise adapter.idle_timeout_s")
	case provider.Truncated:
		return say(asFault, "the reply from "+m.source.host+" was cut off", later)
	default:
		return say(asFault, m.source.host+" failed", later)
	}
}

func (m model) keyRemedy() string {
	if m.source.name == envSource || m.source.KeyEnv != "" && m.key == variable(m.source.KeyEnv) && m.key != "" {
		return "correct " + m.source.KeyEnv + ", and start Muyu again"
	}
	return "run `muyu login " + m.source.name + "`"
}

func (s *source) urlSetting() string {
	if s.name == envSource {
		return config.BaseURLVariable
	}
	return "providers." + s.name + ".base_url"
}

// failed says whether and when to try again. The agent logs that and does the
// waiting, so the count of attempts survives a restart of either process.
func (m model) failed(r provider.Result, began time.Time, attempt int, limits config.Adapter) api.Answer {
	e := m.explain(r)
	answer := api.Answer{
		Failed: &event.ModelFailed{Model: m.name, Code: string(r.Outcome), Attempt: attempt, Usage: r.Usage, CostUSD: m.cost(r, began)},
		Error:  e.message, Note: correction(r),
	}
	retries := map[retry]int{asSlip: min(slipRetries, limits.Retries), asFault: limits.Retries}[e.retry]
	switch {
	case r.RetryAfter > longestRetryAfter:
		answer.Error += fmt.Sprintf(" (it asks for a wait of %s)", r.RetryAfter.Round(time.Second))
	case attempt <= retries:
		backoff := min(time.Duration(limits.RetryWaitMS)*time.Millisecond<<(attempt-1), longestBackoff)
		answer.Failed.RetryMS = max(backoff+rand.N(backoff/10), r.RetryAfter).Milliseconds()
	case attempt > 1:
		answer.Error = fmt.Sprintf("after %d attempts, %s", attempt, e.message)
	}
	return answer
}

//go:embed corrections.md
var corrections string

// correction is what the model is told before it tries again, if anything.
func correction(r provider.Result) string {
	for line := range strings.Lines(corrections) {
		if note, ok := strings.CutPrefix(line, string(r.Outcome)+": "); ok {
			return strings.ReplaceAll(strings.TrimSpace(note), "{detail}", r.Detail)
		}
	}
	return ""
}
