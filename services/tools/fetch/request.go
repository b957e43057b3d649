package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/tools/untrusted"
)

const maxURLBytes = 8192

// parseURL takes an address as people write it: with no scheme, it is https.
func parseURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if len(address) > maxURLBytes {
		return nil, fail("url_invalid", "the URL has %d bytes, but may have %d", len(address), maxURLBytes)
	}
	if before, _, found := strings.Cut(address, ":/"); !found || strings.ContainsAny(before, "/?") {
		address = "https://" + strings.TrimPrefix(address, "//")
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, fail("url_invalid", "this is not an http or https URL: %v", errors.Unwrap(err))
	}
	if u.Hostname() == "" && strings.HasPrefix(u.Scheme, "http") {
		return nil, fail("url_invalid", "the URL has no host; write it like https://example.org/page")
	}
	untrusted.EscapeQuery(u)
	return u, nil
}

// get follows redirects to a response, and notes in p where they lead.
func (f *Fetcher) get(ctx context.Context, u *url.URL, p *Page) (*http.Response, error) {
	// Some sites redirect until their cookie comes back. None outlives the fetch.
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: f.transport, Jar: jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(next.URL.String()) > maxURLBytes {
			return fail("url_invalid", "it redirects to a URL of more than %d bytes", maxURLBytes)
		}
		untrusted.EscapeQuery(next.URL)
		p.FinalURL = next.URL.Redacted()
		switch {
		case len(via) <= f.cfg.MaxRedirects:
			return nil
		case slices.ContainsFunc(via, func(r *http.Request) bool { return r.URL.String() == next.URL.String() }):
			return fail("too_many_redirects", "it is in a redirect loop")
		}
		return fail("too_many_redirects", "it redirects more than %d times (web.max_redirects)", f.cfg.MaxRedirects)
	}}
	send := func(accept string) (*http.Response, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
		if err != nil {
			return nil, err
		}
		req.Header = http.Header{"User-Agent": {f.cfg.UserAgent}, "Accept": {accept}}
		return client.Do(req)
	}
	resp, err := send("text/markdown, text/html;q=0.9, */*;q=0.8")
	if err == nil && resp.StatusCode == http.StatusNotAcceptable {
		resp.Body.Close()
		return send("text/html, */*;q=0.8")
	}
	return resp, err
}
