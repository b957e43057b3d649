package guard

import (
	"context"
	"errors"
	"flag"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// public is never contacted: whatever is dialled, the connection goes to the test's own server.
const public = "11.22.33.44"

// world is a network whose names are made up, and whose every address leads to one loopback server.
type world struct {
	Network
	mu       sync.Mutex
	answers  []string // for each lookup in turn, the last for ever; addresses are parted by spaces
	dialled  []string
	requests []string
}

func newWorld(t *testing.T, proxy string, answers ...string) *world {
	w := &world{answers: answers}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.requests = append(w.requests, r.Method+" "+r.RequestURI)
		rw.Header().Set("Connection", "close")
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(rw, r, to, http.StatusFound)
		} else if r.Method == http.MethodConnect {
			rw.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(server.Close)
	w.Lookup = w.lookup
	w.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.dialled = append(w.dialled, address)
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	w.Proxy = func(*http.Request) (*url.URL, error) {
		if proxy == "" {
			return nil, nil
		}
		return url.Parse(proxy)
	}
	return w
}

func (w *world) lookup(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.answers) == 0 {
		return nil, &net.DNSError{Err: "no such host", Name: host}
	}
	for addr := range strings.FieldsSeq(w.answers[0]) {
		addrs = append(addrs, netip.MustParseAddr(addr))
	}
	w.answers = w.answers[min(1, len(w.answers)-1):]
	return addrs, nil
}

func get(t *Transport, address string) error {
	resp, err := (&http.Client{Transport: t}).Get(address)
	if err == nil {
		_, err = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
	return err
}

func refused(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

func (w *world) reached(t *testing.T, want ...string) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := slices.Compact(w.dialled); !slices.Equal(got, want) {
		t.Errorf("dialled %q, want %q", got, want)
	}
	w.dialled = nil
}

const specialAddresses = `0.0.0.0 0.255.1.1 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.7.7 172.16.0.1 172.31.255.255
	192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
	:: ::1 ::a01:203 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 fc00::1 fd12::1 fdfe:dcba:9876::1
	fe80::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 2001::1 2001:1ff::1 2001:db8::1 2002:7f00:1::1 3fff::1`

func TestEveryAddressClassIsRefused(t *testing.T) {
	for _, proxy := range []string{"", "http://127.0.0.1:7890"} {
		w := newWorld(t, proxy)
		guard := New(w.Network, nil, false)
		for addr := range strings.FieldsSeq(specialAddresses) {
			literal := (&url.URL{Scheme: "http", Host: net.JoinHostPort(addr, "80")}).String()
			w.answers = []string{addr}
			for _, address := range []string{literal, "http://site.example/", "http://" + public + "/?to=" + url.QueryEscape(literal), "http://" + public + "/?to=http://site.example/"} {
				if err := get(guard, address); !refused(err) {
					t.Errorf("%s as %s with proxy %q: %v", addr, address, proxy, err)
				}
			}
		}
		if proxy == "" {
			w.reached(t, public+":80")
		}
		if i := slices.IndexFunc(w.requests, func(r string) bool { return !strings.Contains(r, "?to=") }); i >= 0 {
			t.Errorf("%s got through", w.requests[i])
		}
	}
}

func TestNeighboursOfTheClassesArePublic(t *testing.T) {
	for addr := range strings.FieldsSeq(`1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.0.1.0
		198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:11.0.0.1 64:ff9b::b00:1 2001:200::1 2003::1 3ffe::1`) {
		if class := classify(netip.MustParseAddr(addr)); class != "" {
			t.Errorf("%s is called %s", addr, class)
		}
	}
}

func TestOddHostsAndSchemesAreRefused(t *testing.T) {
	w := newWorld(t, "", public)
	for address := range strings.FieldsSeq(`http://localhost/ http://LOCALHOST./ http://a.localhost/ http://nas.local/ http://db.internal/ http://intranet/
		http://2130706433/ http://0x7f000001/ http://0177.0.0.1/ http://127.1/ http://127.0.0.0X1/ http://127.0.0.1./ http://１２７。０。０。１/
		http://ｌocalhost/ http://user:secret@site.example/ file:///notes.txt ftp://site.example/ http://:80/`) {
		if err := get(New(w.Network, nil, true), address); !refused(err) {
			t.Errorf("%s: %v", address, err)
		}
	}
	w.reached(t)
}

func TestAnAnswerThatChangesCannotSlipIn(t *testing.T) {
	w := newWorld(t, "", public, "127.0.0.1")
	if err := get(New(w.Network, nil, true), "http://site.example/?to=/again"); !refused(err) {
		t.Errorf("the second answer gave %v", err)
	}
	w.reached(t, public+":80")
}

func TestRefusedAnswersAreSkipped(t *testing.T) {
	w := newWorld(t, "", "10.0.0.1 "+public+" ::1")
	if err := get(New(w.Network, nil, true), "http://site.example:8080/"); err != nil {
		t.Error(err)
	}
	w.reached(t, public+":8080")
}

func TestFakeIPIsAnAnswerButNeverALiteral(t *testing.T) {
	for proxy, want := range map[string]string{"": "198.18.0.9:80", "http://127.0.0.1:7890": "127.0.0.1:7890"} {
		w := newWorld(t, proxy, "fdfe:dcba:9876::9 198.18.0.9")
		guard := New(w.Network, nil, true)
		if err := get(guard, "http://site.example/"); err != nil {
			t.Error(err)
		}
		if err := get(guard, "http://198.18.0.9/"); !refused(err) {
			t.Errorf("the literal gave %v", err)
		}
		w.reached(t, want)
	}
}

func TestAProxyResolvesWhatWeCannot(t *testing.T) {
	w := newWorld(t, "http://127.0.0.1:7890")
	guard := New(w.Network, nil, true)
	if err := get(guard, "http://site.example/a"); err != nil {
		t.Error(err)
	}
	_ = get(guard, "https://site.example/b") // the stand-in proxy opens no tunnel
	if err := get(guard, "http://127.0.0.1:7890/"); !refused(err) {
		t.Errorf("the proxy itself gave %v", err)
	}
	if want := []string{"GET http://site.example/a", "CONNECT site.example:443"}; !slices.Equal(w.requests, want) {
		t.Errorf("the proxy got %q", w.requests)
	}
}

func TestExceptionsAreExact(t *testing.T) {
	w := newWorld(t, "", "127.0.0.1")
	guard := New(w.Network, []string{"LocalHost:3000", "[::1]:80"}, true)
	for address, want := range map[string]bool{
		"http://localhost:3000/": true, "http://[::1]/": true, "http://localhost:3001/": false, "http://127.0.0.1:3000/": false,
		"https://[::1]/": false, "http://site.example:3000/": false, "http://localhost:3000/?to=http://localhost:22/": false,
	} {
		if err := get(guard, address); want && err != nil || !want && !refused(err) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestADeadAddressDoesNotHoldUpTheNext(t *testing.T) {
	w := newWorld(t, "", "2003::1 2003::2 "+public)
	network := w.Network
	network.Dial = func(ctx context.Context, protocol, address string) (net.Conn, error) {
		switch address {
		case "[2003::1]:80":
			<-ctx.Done()
			return nil, ctx.Err()
		case "[2003::2]:80":
			return nil, errors.New("no route")
		}
		return w.Dial(ctx, protocol, address)
	}
	if err := get(New(network, nil, true), "http://site.example/"); err != nil {
		t.Error(err)
	}
}

func TestAnAddressIsJudgedAlikeInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{0, 10, 11, 100, 127, 169, 172, 192, 198, 224}).Draw(t, "first")
		addr := netip.AddrFrom4([4]byte(append([]byte{first}, rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "rest")...)))
		if (addr.IsPrivate() || !addr.IsGlobalUnicast()) && classify(addr) == "" {
			t.Fatalf("%s passes", addr)
		}
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if form := netip.MustParseAddr(prefix + addr.String()); classify(form) != classify(addr) {
				t.Fatalf("%s is judged unlike %s", form, addr)
			}
		}
	})
}
