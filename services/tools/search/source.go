package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	connectWait   = 3 * time.Second
	replyWait     = 10 * time.Second
	maxPageBytes  = 4 << 20
	challengeRest = time.Hour
	refusalRest   = 3 * time.Minute
)

// source is an engine at its configured endpoint.
type source struct {
	engine
	name     string
	endpoint *url.URL
	turn     chan struct{} // held while it is asked
}

// key names the source in the chart. A new endpoint has a clean record.
func (s *source) key() string { return s.name + " " + s.endpoint.Host + s.endpoint.Path }

// newClient makes a client without the fetch guard: the user chose the
// endpoints, and SearXNG is often local. So it follows no redirect off a site.
func newClient() *http.Client {
	return &http.Client{
		Timeout: replyWait,
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectWait}).DialContext,
			TLSHandshakeTimeout: connectWait, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			// Mainland China is sent from www.bing.com to cn.bing.com.
			if len(via) > 5 || !hostedAt(next.URL, strings.TrimPrefix(strings.ToLower(via[0].URL.Hostname()), "www.")) {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// exchange is one request to an engine.
type exchange struct {
	reply
	rest     time.Duration // how long a block asks to be left alone
	timedOut bool
}

func (s *source) send(ctx context.Context, client *http.Client, userAgent, query string) exchange {
	req, err := s.httpRequest(ctx, s.request(query))
	if err != nil {
		return unreachable(err)
	}
	req.Header.Set("User-Agent", userAgent)
	resp, err := client.Do(req)
	if err != nil {
		return unreachable(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxPageBytes))
	if err != nil {
		return unreachable(err)
	}
	r, status := s.read(body, query), fmt.Sprintf("HTTP %d", resp.StatusCode)
	if r.detail != "" {
		status += "; " + r.detail
	}
	switch code := resp.StatusCode; {
	case r.kind == Blocked:
		return exchange{reply: reply{kind: Blocked, detail: "it asks for a CAPTCHA"}, rest: challengeRest}
	case code == http.StatusForbidden, code == http.StatusTooManyRequests, code == http.StatusAccepted && !r.kind.answers():
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		rest := max(refusalRest, time.Duration(min(seconds, 86400))*time.Second)
		return exchange{reply: reply{kind: Blocked, detail: status}, rest: rest}
	case code >= http.StatusMultipleChoices:
		return exchange{reply: reply{kind: HTTPError, detail: status}}
	}
	return exchange{reply: r}
}

func (s *source) httpRequest(ctx context.Context, f form) (*http.Request, error) {
	u, method, body := *s.endpoint, http.MethodPost, f.fields.Encode()
	if !f.post {
		// Parameters in the user's endpoint, such as a market, outrank ours.
		maps.Copy(f.fields, withoutQuery(u.Query()))
		u.RawQuery, method, body = f.fields.Encode(), http.MethodGet, ""
	}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if f.post {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	req.Header.Set("Accept", "text/html, application/json;q=0.9")
	req.Header.Set("Accept-Language", cmp.Or(f.fields.Get("mkt"), "en-US"))
	return req, nil
}

func withoutQuery(fields url.Values) url.Values {
	fields.Del("q")
	return fields
}

func unreachable(err error) exchange {
	timedOut := false
	// The URL is left out: it may hold a secret of the user's SearXNG.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err, timedOut = failed.Err, failed.Timeout()
	}
	return exchange{reply: reply{kind: Unreachable, detail: err.Error()}, timedOut: timedOut}
}
