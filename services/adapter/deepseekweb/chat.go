// Package deepseekweb gets replies from DeepSeek's web chat, for the user's
// own account. The protocol is private; docs/deepseek-web.md has the risks.
package deepseekweb

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	maxPrompt = 2_621_440 // characters
	stopWait  = 3 * time.Second
)

// Chat is a [provider.Provider]: an account, under one set of settings.
type Chat struct {
	*Account
	site site
}

// Account is what outlasts a change of settings. There must be only one in a home.
type Account struct {
	path string
	log  *slog.Logger
	// turn is held by the one request under way, and guards the fields below.
	turn   chan struct{}
	loaded bool
	namer  namer
	memory
}

// NewAccount contacts nobody, and reads nothing.
func NewAccount(cfg config.Config) *Account {
	return &Account{path: cfg.Home.Path("deepseek-web.json"), log: cfg.Log, turn: make(chan struct{}, 1)}
}

// Chat takes its turns with all the account's others.
func (a *Account) Chat(cfg config.Config, settings config.Provider) *Chat {
	return &Chat{Account: a, site: site{
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		url:  strings.TrimRight(settings.BaseURL, "/"), version: settings.ClientVersion,
		idle: time.Duration(cfg.Adapter.IdleTimeoutS) * time.Second,
	}}
}

// alone calls use once no other request is under way.
func (c *Chat) alone(ctx context.Context, use func() provider.Result) provider.Result {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return provider.Result{Outcome: provider.Truncated, Detail: context.Cause(ctx).Error()}
	}
	if !c.loaded {
		if err := secrets.ReadFile(c.path, &c.memory); err != nil {
			return provider.Result{Outcome: provider.Blocked, Detail: err.Error()}
		}
		c.loaded = true
	}
	return use()
}

func (c *Chat) save() {
	if err := secrets.WriteFile(c.path, c.memory); err != nil {
		c.log.Warn("the web chat's state will not outlast a restart", "error", err)
	}
}

func (c *Chat) siteFor(token string) site {
	s := c.site
	s.token = token
	return s
}

// conclude turns a failure into a result, and halts all requests if it calls for that.
func (c *Chat) conclude(failed *failure, token string) provider.Result {
	if failed == nil {
		return provider.Result{Outcome: provider.OK}
	}
	r := failed.result(token)
	if failed.halts() {
		c.Halt = halt{Reason: r.Detail, Until: failed.until}
		c.save()
	}
	return r
}

// Admit is the user signing in, which lifts every halt but a mute that has
// time to run. With check, the site is first asked whether it knows the token.
func (c *Chat) Admit(ctx context.Context, token string, check bool) provider.Result {
	return c.alone(ctx, func() provider.Result {
		if c.Halt.holds() && !c.Halt.Until.IsZero() {
			return provider.Result{Outcome: provider.Blocked, Detail: c.Halt.Reason}
		}
		if check {
			if failed := c.siteFor(token).call(ctx, "/users/current", nil, nil); failed != nil {
				return c.conclude(failed, token)
			}
		}
		c.Halt = halt{}
		c.save()
		return provider.Result{Outcome: provider.OK}
	})
}

// Reply implements [provider.Provider].
func (c *Chat) Reply(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	modelType := map[string]string{"deepseek-v4-flash": "default", "deepseek-v4-pro": "expert"}[req.Model]
	if modelType == "" {
		return provider.Result{Outcome: provider.Refused, Detail: "the web chat has only deepseek-v4-flash and deepseek-v4-pro"}
	}
	return c.alone(ctx, func() provider.Result {
		if c.Halt.holds() {
			return provider.Result{Outcome: provider.Blocked, Detail: c.Halt.Reason}
		}
		h, err := c.namer.history(req, modelType)
		if err != nil || req.Messages.Len() == 0 {
			return provider.Result{Outcome: provider.Refused, Detail: "the web chat takes only messages of text"}
		}
		return exchange{Chat: c, site: c.siteFor(req.Key), req: req, out: out, history: h, message: completion{
			ModelType: modelType, Files: []string{}, Thinking: req.Effort != "none",
			// Its citation marks must never enter a command, nor its pages a session's summary.
			Search: !req.TextTools && !req.Summary,
		}}.run(ctx)
	})
}

// exchange is one request, while it has the turn.
type exchange struct {
	*Chat
	site    site
	req     provider.Request
	out     provider.Sink
	history history
	message completion
}

func (x exchange) run(ctx context.Context) provider.Result {
	defer x.save()
	// Two replies at once get accounts muted, so one that a crash left behind is stopped first.
	if failed := x.stopWriting(ctx); failed != nil {
		return x.conclude(failed, x.req.Key)
	}
	var s *stream
	var failed *failure
	// A lost conversation and a refused proof each get one more try. Nothing has been shown by then.
	for tried := map[kind]bool{}; ; tried[failed.kind] = true {
		s = newStream(x.out)
		if failed = x.attempt(ctx, s); failed == nil || tried[failed.kind] || failed.kind != stale && failed.kind != badProof {
			break
		}
	}
	if s.final() || failed != nil && failed.code != "" {
		x.Writing = place{}
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	if unstopped := x.stopWriting(stopping); unstopped != nil && unstopped.halts() {
		failed = unstopped
	}

	r := x.conclude(failed, x.req.Key)
	r.Reply = event.Reply{Text: s.text(answer), Reasoning: s.text(thinking)}
	r.Usage.Prompt = s.Tokens // the site gives one figure, for the whole conversation
	return r
}

// stopWriting fails only if the site may still be writing, or wants nothing more sent.
func (x exchange) stopWriting(ctx context.Context) *failure {
	if x.Writing == (place{}) {
		return nil
	}
	failed := x.site.stop(ctx, x.Writing)
	if failed != nil && failed.kind == unreachable {
		return failed
	}
	if x.Writing = (place{}); failed != nil && failed.halts() {
		return failed
	}
	return nil
}

func (x exchange) attempt(ctx context.Context, s *stream) *failure {
	parent, known := x.find(x.history)
	x.message.Prompt = x.history.prompt(known)
	if n := utf8.RuneCountInString(x.message.Prompt); n > maxPrompt {
		return &failure{kind: tooLong, message: fmt.Sprintf("%d characters, where the web chat takes %d", n, maxPrompt)}
	}
	if parent.Chat == "" {
		var failed *failure
		if parent.Chat, failed = x.site.createChat(ctx); failed != nil {
			return failed
		}
		if x.req.Session != "" { // so that a second try at the first message leaves no second conversation
			parent.History = x.history.names[0]
			x.advance(link{}, parent)
		}
	}
	if x.message.Chat = parent.Chat; parent.Message != 0 {
		x.message.Parent = &parent.Message
	}
	var saving sync.WaitGroup // so that the first words do not wait for the disk
	s.began = func(id int64) {
		x.Writing = place{parent.Chat, id}
		saving.Go(x.save)
	}
	failed := x.site.complete(ctx, x.message, s)
	if saving.Wait(); failed != nil {
		if failed.kind == stale {
			x.forget(parent.Chat)
		}
		return failed
	}
	if sources := s.sources(); x.message.Search && sources != "" {
		s.Fragments = append(s.Fragments, &fragment{Type: answer, Content: text(sources)})
		_, _ = io.WriteString(x.out.Text, sources)
	}
	if s.id != 0 {
		x.advance(parent, link{x.history.nameWith(s.text(answer)), place{parent.Chat, s.id}})
	}
	return nil
}
