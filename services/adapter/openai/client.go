// Package openai talks to the official DeepSeek API and to any other server
// that offers OpenAI's Chat Completions.
package openai

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

// Settings choose a server.
type Settings struct {
	BaseURL     string
	DeepSeek    bool // it has a switch of its own for thinking
	IdleTimeout time.Duration
}

// Client is a [provider.Provider].
type Client struct {
	Settings
	endpoint string
	http     *http.Client
	// plain is set once the server has refused reasoning_content, as OpenAI's
	// stricter imitators do. DeepSeek, on the contrary, insists on it.
	plain atomic.Bool
}

// New checks the settings, and contacts nobody.
func New(s Settings) (*Client, error) {
	base, err := url.Parse(s.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must be a URL such as http://127.0.0.1:8080/v1")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions") + "/chat/completions"
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	return &Client{Settings: s, endpoint: base.String(), http: &http.Client{Transport: transport}}, nil
}

// Reply implements [provider.Provider].
func (c *Client) Reply(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	result := c.attempt(ctx, req, out)
	if result.Outcome == provider.Refused && refusesReasoning(result.Detail) && !c.plain.Swap(true) {
		result = c.attempt(ctx, req, out)
	}
	if req.Key != "" { // servers quote a key that they refuse
		result.Detail = strings.ReplaceAll(result.Detail, req.Key, "[key]")
	}
	return result
}

var errSilent = errors.New("silent")

func (c *Client) attempt(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(c.IdleTimeout, func() { cancel(errSilent) })
	defer idle.Stop()

	var result provider.Result
	response, err := c.http.Do(c.request(ctx, req))
	if err != nil {
		// Without the URL, which may hold a password.
		result = provider.Result{Outcome: provider.Unreachable, Detail: errors.Unwrap(err).Error()}
	} else {
		defer response.Body.Close()
		result = Read(response.StatusCode, response.Header, watched{response.Body, idle, c.IdleTimeout}, out)
	}
	if result.Outcome != provider.OK && errors.Is(context.Cause(ctx), errSilent) {
		result.Outcome, result.Detail = provider.Silent, fmt.Sprintf("nothing came for %s", c.IdleTimeout)
	}
	if result.Outcome == provider.OK {
		// Reading to the end keeps the connection for the next request.
		idle.Reset(100 * time.Millisecond)
		_, _ = io.Copy(io.Discard, response.Body)
	}
	return result
}

// request splices the conversation in without decoding or copying it.
func (c *Client) request(ctx context.Context, req provider.Request) *http.Request {
	if c.plain.Load() {
		req.Messages = withoutReasoning(req.Messages)
	}
	parts := net.Buffers{c.opening(req)}
	if len(req.Tools) > 0 {
		parts = append(parts, []byte(`,"tools":`), req.Tools)
	}
	parts = append(parts, []byte(`,"messages":[`), req.Messages, []byte(`]}`))

	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, nil) // New has parsed the URL
	r.GetBody = func() (io.ReadCloser, error) {
		unread := append(net.Buffers{}, parts...)
		return io.NopCloser(&unread), nil
	}
	r.Body, _ = r.GetBody()
	for _, part := range parts {
		r.ContentLength += int64(len(part))
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "muyu")
	if req.Key != "" {
		r.Header.Set("Authorization", "Bearer "+req.Key)
	}
	return r
}

// opening is a request up to its tools.
func (c *Client) opening(req provider.Request) []byte {
	members := map[string]any{"stream": true, "stream_options": map[string]bool{"include_usage": true}}
	if req.Model != "" {
		members["model"] = req.Model
	}
	if req.MaxTokens > 0 {
		members["max_tokens"] = req.MaxTokens
	}
	if c.DeepSeek && req.Effort == "none" {
		members["thinking"] = map[string]string{"type": "disabled"}
	} else if req.Effort != "" {
		members["reasoning_effort"] = req.Effort
	}
	for name, value := range req.Options {
		members[name] = value
	}
	return bytes.TrimSuffix(event.JSON(members), []byte("}"))
}

func refusesReasoning(detail string) bool {
	return strings.Contains(detail, "reasoning_content") && containsAny(detail, "unsupported", "not permitted", "extra_forbidden", "unknown", "unrecognized")
}

// withoutReasoning drops each message's reasoning_content. Inside a JSON
// string every quote is escaped, so only a real key can match.
func withoutReasoning(messages []byte) []byte {
	var kept []byte
	for {
		before, after, found := bytes.Cut(messages, []byte(`,"reasoning_content":"`))
		if kept = append(kept, before...); !found {
			return kept
		}
		end := 0
		for ; after[end] != '"'; end++ {
			if after[end] == '\\' {
				end++
			}
		}
		messages = after[end+1:]
	}
}

// watched restarts the idle timer at every read, so keep-alive comments count too.
type watched struct {
	io.Reader
	idle    *time.Timer
	timeout time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.idle.Reset(w.timeout)
	return w.Reader.Read(p)
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
