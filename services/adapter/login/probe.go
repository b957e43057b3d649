package login

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/openai"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// wordWait is long, since a local server may have to load its model first.
const wordWait = 2 * time.Minute

// try tests an OpenAI-compatible server, and settles the URL and the model where they were left open.
func (a *attempt) try(ctx context.Context) api.LoginResult {
	if a.key == "" && a.settings.KeyEnv != "" {
		return a.judge(provider.Result{Outcome: provider.Auth})
	}
	var models []string
	var listing provider.Result
	if u, _ := url.Parse(a.BaseURL); a.settings.BaseURL == "" && u.Path == "" {
		if models, listing = a.models(ctx, a.BaseURL+"/v1"); listing.Outcome != provider.NotAnAPI {
			a.BaseURL += "/v1"
		}
	}
	if a.Model == "" {
		if listing.Outcome == "" || listing.Outcome == provider.NotAnAPI {
			models, listing = a.models(ctx, a.BaseURL)
		}
		switch {
		case listing.Outcome != provider.OK:
			return a.judge(listing)
		case len(models) == 0:
			return api.LoginResult{Outcome: api.LoginFailed, Message: a.host() + " has no model; download or load one there first"}
		case len(models) > 1:
			return api.LoginResult{Outcome: api.LoginNeedsModel, Models: models, Message: a.host() + " has several models; choose one"}
		}
		a.Model = models[0]
	}
	return a.judge(a.firstWord(ctx))
}

func (a *attempt) models(ctx context.Context, baseURL string) ([]string, provider.Result) {
	client, err := openai.New(openai.Settings{BaseURL: baseURL})
	if err != nil {
		return nil, provider.Result{Outcome: provider.NotAnAPI, Detail: err.Error()}
	}
	return client.Models(ctx, a.key)
}

// firstWord asks for a reply and hangs up as it begins. Only a reply shows
// that there is a balance, and some servers list their models to anyone.
func (a *attempt) firstWord(ctx context.Context) provider.Result {
	client, err := openai.New(openai.Settings{BaseURL: a.BaseURL, IdleTimeout: wordWait})
	if err != nil {
		return provider.Result{Outcome: provider.NotAnAPI, Detail: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, wordWait)
	defer cancel()
	var greeting provider.Messages
	greeting.Add(provider.UserMessage("hi"))
	ear := &listener{hangUp: cancel}
	r := client.Reply(ctx, provider.Request{
		Model: cmp.Or(a.settings.Models[a.Model].ID, a.Model), Key: a.key, Messages: greeting,
	}, provider.Sink{Text: ear, Reasoning: ear})
	if ear.heard || r.Outcome == provider.Empty || r.Outcome == provider.Length {
		r.Outcome = provider.OK
	}
	return r
}

type listener struct {
	hangUp func()
	heard  bool
}

func (l *listener) Write(p []byte) (int, error) {
	if len(p) > 0 {
		l.heard = true
		l.hangUp()
	}
	return len(p), nil
}

func (a *attempt) host() string {
	u, _ := url.Parse(a.BaseURL) // it has been checked
	return u.Host
}

// judge tells a bad key from no balance from no network.
func (a *attempt) judge(r provider.Result) api.LoginResult {
	if a.key != "" {
		r.Detail = strings.ReplaceAll(r.Detail, a.key, "[key]")
	}
	say := func(outcome api.LoginOutcome, cause, remedy string) api.LoginResult {
		if cause = fmt.Sprintf(cause, a.host()); r.Detail != "" {
			cause += " (" + r.Detail + ")"
		}
		return api.LoginResult{Outcome: outcome, Message: cause + "; " + remedy}
	}
	switch r.Outcome {
	case provider.OK:
		return api.LoginResult{Outcome: api.LoginOK}
	case provider.Auth:
		if a.key == "" {
			return say(api.LoginNeedsKey, "%s needs a key", "give one")
		}
		if a.Provider == config.DeepSeekWeb {
			return say(api.LoginBadKey, "%s refused the token", "sign in on the site, and copy userToken again")
		}
		return say(api.LoginBadKey, "%s refused the key", "copy it again, or make a new one")
	case provider.NoBalance:
		return say(api.LoginNoBalance, "the key is good, but the account at %s has no balance", "top it up")
	case provider.Unreachable, provider.Silent:
		return say(api.LoginUnreachable, "cannot reach %s", "check that it is running, and the network")
	case provider.NotAnAPI:
		return say(api.LoginFailed, "%s has no such model or API", "check the model's name and the address, which usually ends in /v1")
	case provider.Blocked:
		return api.LoginResult{Outcome: api.LoginFailed, Message: r.Detail}
	}
	return say(api.LoginFailed, "%s did not pass the test", "try again later")
}
