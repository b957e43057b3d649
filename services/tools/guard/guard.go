// Package guard is an HTTP transport that reaches only the public internet.
package guard

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

// proxiedLookupWait bounds the local lookup of a name that a proxy will resolve.
const proxiedLookupWait = 2 * time.Second

// Network is all that the guard uses of the outside.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Proxy  func(*http.Request) (*url.URL, error)
}

// System is the real network, with the proxy that the environment names.
func System() Network {
	dialer := &net.Dialer{Timeout: 15 * time.Second}
	return Network{Lookup: net.DefaultResolver.LookupNetIP, Dial: dialer.DialContext, Proxy: http.ProxyFromEnvironment}
}

// Refusal says why a URL may not be fetched.
type Refusal struct {
	Reason string
	// Target is the host:port whose exception would lift the refusal, if any would.
	Target string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Transport judges every request that it carries, so each redirect is judged too.
type Transport struct {
	network         Network
	exceptions      []string
	fakeIP          bool
	direct, proxied *http.Transport
}

// New makes a transport that also reaches the host:port pairs in exceptions.
// With fakeIP, a name may resolve into 198.18.0.0/15.
func New(network Network, exceptions []string, fakeIP bool) *Transport {
	t := &Transport{network: network, exceptions: exceptions, fakeIP: fakeIP}
	t.direct, t.proxied = pool(t.dial, nil), pool(network.Dial, network.Proxy)
	return t
}

func pool(dial func(context.Context, string, string) (net.Conn, error), proxy func(*http.Request) (*url.URL, error)) *http.Transport {
	return &http.Transport{
		DialContext: dial, Proxy: proxy, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 1 << 20,
		TLSHandshakeTimeout: 15 * time.Second, IdleConnTimeout: 30 * time.Second, MaxIdleConns: 16,
	}
}

// Proxied reports whether a proxy carries the request, and so has the last word on where it goes.
func (t *Transport) Proxied(req *http.Request) bool {
	proxy, err := t.network.Proxy(req)
	return proxy != nil || err != nil // the proxied transport reports the error
}

// RoundTrip sends a request that has no body, or fails with a *Refusal.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	u := req.URL
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, refuse("only http and https URLs are fetched, not %s:", u.Scheme)
	}
	if u.User != nil {
		return nil, refuse("a URL with a user name or password is not fetched")
	}
	host := asciiHost(u.Hostname())
	target := net.JoinHostPort(host, cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	proxied := t.Proxied(req)
	if !t.excepted(target) {
		refusal := checkHost(host)
		if refusal == nil && proxied {
			refusal = t.checkForProxy(req.Context(), host)
		}
		if refusal != nil {
			refusal.Target = target
			return nil, refusal
		}
	}
	if proxied {
		return t.proxied.RoundTrip(req)
	}
	return t.direct.RoundTrip(req)
}

// asciiHost is the name that net/http will dial: to it, "１２７。０。０。１" is 127.0.0.1.
func asciiHost(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		return ascii
	}
	return strings.ToLower(host)
}

func (t *Transport) excepted(target string) bool {
	return slices.ContainsFunc(t.exceptions, func(e string) bool { return strings.EqualFold(e, target) })
}

// checkForProxy refuses a name with any answer that is not public, since the
// proxy may pick that one. Where only the proxy can resolve names, it passes.
func (t *Transport) checkForProxy(ctx context.Context, host string) *Refusal {
	ctx, cancel := context.WithTimeout(ctx, proxiedLookupWait)
	defer cancel()
	addrs, _ := t.network.Lookup(ctx, "ip", host)
	for _, addr := range addrs {
		if refusal := t.checkAnswer(host, addr); refusal != nil && (!t.fakeIP || classify(addr) != fakeIPv6) {
			return refusal
		}
	}
	return nil
}

func (t *Transport) checkAnswer(host string, addr netip.Addr) *Refusal {
	class := classify(addr)
	if class == "" || class == fakeIPv4 && t.fakeIP {
		return nil
	}
	return refuse("%s resolves to %s, which is not a public address (%s)", host, addr.Unmap(), class)
}
