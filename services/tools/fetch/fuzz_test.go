package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/tools/guard"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// inside is the standard library's idea of an address that is not public, which the guard's must include.
func inside(addr netip.Addr) bool {
	if bytes := addr.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr.WithZone("")) {
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate()
}

// FuzzGuard opens no socket: its resolver gives one answer, and its dialer only looks at the address.
func FuzzGuard(f *testing.F) {
	for address := range strings.FieldsSeq(`site.example/a?b=木 HTTP://user:pw@site.example:80 http://[::ffff:10.0.0.1] http://[fe80::1%25a]:1
		http://0x0a.1 //１０。０。０。１ https://10.0.0.1. http://a.LOCALHOST http://11.22.33.44 http://[64:ff9b::a00:1] ftp://a.example`) {
		f.Add(address, []byte{11, 22, 33, 44}, false)
		f.Add(address, netip.MustParseAddr("::ffff:10.0.0.1").AsSlice(), true)
	}
	f.Fuzz(func(t *testing.T, address string, answer []byte, proxied bool) {
		resolve := func(host string) (netip.Addr, bool) {
			if addr, err := netip.ParseAddr(host); err == nil {
				return addr, true
			}
			return netip.AddrFromSlice(answer)
		}
		target := ""
		result := New(config.Default("").Web, guard.Network{
			Lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
				if addr, ok := resolve(host); ok {
					return []netip.Addr{addr}, nil
				}
				return nil, &net.DNSError{Err: "no such host", Name: host}
			},
			Proxy: func(r *http.Request) (*url.URL, error) {
				if target = r.URL.Hostname(); !proxied {
					return nil, nil
				}
				return &url.URL{Scheme: "http", Host: "proxy.example:1"}, nil
			},
			Dial: func(_ context.Context, _, to string) (net.Conn, error) {
				host, _, _ := net.SplitHostPort(to)
				if proxied {
					host = target
				} else if _, err := netip.ParseAddr(host); err != nil {
					t.Errorf("%q is dialled by name", to)
				}
				// A proxy's fake IPv6 addresses are private ones.
				if addr, ok := resolve(host); ok && inside(addr) && (!proxied || !addr.IsPrivate() || addr.Unmap().Is4()) {
					t.Errorf("%s is reached", addr)
				}
				return nil, errors.New("no network")
			},
		}).run(t.Context(), api.Call{}, arguments{URL: strings.ToValidUTF8(address, "")})
		if result.Code == "" || len(result.Output) > 16*maxURLBytes || !utf8.ValidString(result.Output) {
			t.Fatalf("got %+v", result)
		}
	})
}
