// Package openai talks to the official DeepSeek API and to any other server
// that offers OpenAI's Chat Completions.
package openai

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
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
	base *url.URL
	http *http.Client

	mu     sync.Mutex
	quirks map[string]quirks // by model
}

// New checks the settings, and contacts nobody.
func New(s Settings) (*Client, error) {
	base, err := url.Parse(s.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must be a URL such as http://127.0.0.1:8080/v1")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions")
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	return &Client{Settings: s, base: base, quirks: map[string]quirks{}, http: &http.Client{Transport: transport}}, nil
}

// Reply implements [provider.Provider].
func (c *Client) Reply(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	c.mu.Lock()
	known := c.quirks[req.Model]
	c.mu.Unlock()
	for {
		result := c.attempt(ctx, req, known, out)
		if result.Outcome == provider.OK && result.Fingerprint == ollamaFingerprint {
			return c.heedOllama(ctx, req, result)
		}
		learnt := known.learn(result.Detail)
		if learnt == known || result.Reply.Text+result.Reply.Reasoning != "" {
			return c.hideSecrets(result, req.Key)
		}
		known = learnt
		c.mu.Lock()
		c.quirks[req.Model] = known
		c.mu.Unlock()
	}
}

// hideSecrets is for servers that quote the credentials that they refuse.
func (c *Client) hideSecrets(r provider.Result, key string) provider.Result {
	secrets := []string{key, c.base.RawQuery}
	if password, given := c.base.User.Password(); given {
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(c.base.User.Username()+":"+password)), password)
	}
	for _, secret := range secrets {
		if secret != "" {
			r.Detail = strings.ReplaceAll(r.Detail, secret, "[key]")
		}
		for n := len(secret); n >= 4 && strings.HasSuffix(r.Detail, "…"); n-- { // an excerpt may end within it
			if before, cut := strings.CutSuffix(r.Detail, secret[:n]+"…"); cut {
				r.Detail = before + "[key]"
			}
		}
	}
	return r
}

var errSilent = errors.New("silent")

func (c *Client) attempt(ctx context.Context, req provider.Request, q quirks, out provider.Sink) provider.Result {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(c.IdleTimeout, func() { cancel(errSilent) })
	defer idle.Stop()

	var result provider.Result
	response, err := c.http.Do(c.request(ctx, req, q))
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
func (c *Client) request(ctx context.Context, req provider.Request, q quirks) *http.Request {
	parts := net.Buffers{c.opening(req, q)}
	if len(req.Tools) > 0 {
		parts = append(parts, []byte(`,"tools":`), req.Tools)
	}
	parts = slices.Concat(parts, net.Buffers{[]byte(`,"messages":[`)}, q.apply(req.Messages), net.Buffers{[]byte(`]}`)})

	r := c.newRequest(ctx, http.MethodPost, "chat/completions", req.Key)
	r.GetBody = func() (io.ReadCloser, error) {
		unread := append(net.Buffers{}, parts...)
		return io.NopCloser(&unread), nil
	}
	r.Body, _ = r.GetBody()
	for _, part := range parts {
		r.ContentLength += int64(len(part))
	}
	r.Header.Set("Content-Type", "application/json")
	// This is not sent. It lets net/http try a new connection when the server has closed a kept one, as llama.cpp does.
	r.Header["Idempotency-Key"] = nil
	return r
}

func (c *Client) newRequest(ctx context.Context, method, path, key string) *http.Request {
	r, _ := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), nil) // New has parsed the URL
	r.Header.Set("User-Agent", "muyu")
	if key != "" {
		r.Header.Set("Authorization", "Bearer "+key)
	}
	return r
}

// opening is a request up to its tools.
func (c *Client) opening(req provider.Request, q quirks) []byte {
	members := map[string]any{"stream": true, "stream_options": map[string]bool{"include_usage": true}}
	if req.Model != "" {
		members["model"] = req.Model
	}
	if req.MaxTokens > 0 && q.newLimit {
		members["max_completion_tokens"] = req.MaxTokens
	} else if req.MaxTokens > 0 {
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
	return bytes.TrimSuffix(provider.Encode(nil, members), []byte("}"))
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
