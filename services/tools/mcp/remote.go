package mcp

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/services/tools/source"
)

func remote(kind, endpoint string, headers map[string]string) (sdk.Transport, error) {
	target, err := url.Parse(endpoint)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New(`its "url" must begin with http:// or https://`)
	}
	client := &http.Client{Transport: carrier{target, headers}}
	if kind == "sse" {
		return &sdk.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, nil
}

// urlSecrets lists the ways in which an error may quote a URL, or a key in its query.
func urlSecrets(endpoint string) []string {
	secrets := []string{endpoint}
	if u, err := url.Parse(endpoint); err == nil {
		secrets = append(secrets, u.String())
		for _, values := range u.Query() {
			for _, value := range values {
				secrets = append(secrets, value, url.QueryEscape(value))
			}
		}
	}
	return secrets
}

// carrier adds the user's headers, for the server's own origin only.
type carrier struct {
	server  *url.URL
	headers map[string]string
}

func (c carrier) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == c.server.Scheme && r.URL.Host == c.server.Host {
		r = r.Clone(r.Context())
		for name, value := range c.headers {
			r.Header.Set(name, value)
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(r)
	switch {
	case err != nil:
		return nil, err
	// The server has forgotten the session. The SDK misses that if the answer has a body, and
	// otherwise gives the same error to calls that were under way, which must not be sent again.
	case resp.StatusCode == http.StatusNotFound && r.Method == http.MethodPost && r.Header.Get("Mcp-Session-Id") != "":
		resp.Body.Close()
		return nil, source.ErrNotSent
	// The SDK bounds each event of a stream, but no other answer.
	case resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream"):
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxMessage)
	}
	return resp, nil
}
