package fetch

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
)

func pour(w io.Writer) {
	for chunk := []byte(strings.Repeat("more ", 10_000)); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func troublesome(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/chain":
		http.Redirect(w, r, "/chain?"+r.URL.RawQuery+"x", http.StatusFound)
	case "/inward":
		http.Redirect(w, r, "http://10.0.0.1/", http.StatusFound)
	case "/file":
		http.Redirect(w, r, "file:///notes.txt", http.StatusFound)
	case "/endless":
		pour(w)
	case "/bomb":
		w.Header().Set("Content-Encoding", "gzip")
		pour(gzip.NewWriter(w))
	case "/brotli":
		w.Header().Set("Content-Encoding", "br")
	case "/cut":
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
	case "/deep":
		serve("text/html", strings.Repeat("<div>", 100_000))(w, r)
	case "/links":
		serve("text/html; charset=utf-8", "<base href=/"+strings.Repeat("a", 100_000)+"/>"+strings.Repeat("<p><a href=x>x</a>", 400))(w, r)
	case "/pdf":
		serve("application/pdf", "%PDF-1.4 and no more")(w, r)
	default:
		serve("text/html", "<p>fine")(w, r)
	}
}

func TestBadInputEndsWithItsCause(t *testing.T) {
	f := newFetcher(t, troublesome)
	f.cfg.DownloadCapBytes = 1 << 20
	for _, c := range [][3]string{
		{"", "url_invalid", "no host"},
		{"javascript:alert(1)", "url_invalid", "not an http"},
		{"http://site.example/" + strings.Repeat("a", 9000), "url_invalid", "9020 bytes"},
		{"file:///notes.txt", "url_blocked", "only http"},
		{"http://me:hunter2@site.example/", "url_blocked", "password"},
		{"localhost:3000", "url_blocked", `"localhost:3000" to web.allow_hosts`},
		{"http://gone.example/", "dns_failed", "gone.example"},
		{"http://site.example/inward", "url_blocked", "redirected to http://10.0.0.1/"},
		{"http://site.example/file", "url_blocked", "only http"},
		{"http://site.example/loop", "too_many_redirects", "loop"},
		{"http://site.example/chain", "too_many_redirects", "more than 5"},
		{"http://site.example/endless", "too_large", "endless"},
		{"http://site.example/bomb", "too_large", "compression bomb"},
		{"http://site.example/brotli", "unsupported_encoding", `"br"`},
		{"http://site.example/cut", "fetch_failed", "after 4 bytes"},
		{"http://site.example/deep", "too_deep", "nested"},
		{"http://site.example/links", "too_complex", "more than"},
		{"http://site.example/pdf", "unreadable", "PDF"},
	} {
		result := f.run(t.Context(), api.Call{}, arguments{URL: c[0]})
		p := result.Data.(Page)
		if result.Code != c[1] || p.Code != c[1] || !strings.Contains(result.Output, c[2]) || p.Truncated != (c[1] == "too_large") || strings.Contains(fmt.Sprint(result), "hunter2") {
			t.Errorf("%.40s: got %s: %.300s", c[0], result.Code, result.Output)
		}
	}
}

func TestALongBodyIsCutAtTheDownloadCap(t *testing.T) {
	f := newFetcher(t, serve("text/plain", strings.Repeat("a", 2000)))
	for limit, cut := range map[int]bool{1999: true, 2000: false} {
		f.cfg.DownloadCapBytes = int64(limit)
		if result, p := f.fetch("/", 0); result.Code != "" || p.Truncated != cut || len(marked(result.Output)) != limit {
			t.Errorf("with a cap of %d: got %+v", limit, p)
		}
	}
}

func TestASlowBodyTimesOutOrIsCancelled(t *testing.T) {
	begun := make(chan struct{}, 2)
	f := newFetcher(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		begun <- struct{}{}
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-begun; cancel() }()
	if result := f.run(ctx, api.Call{}, arguments{URL: "http://site.example/"}); result.Code != "cancelled" {
		t.Errorf("got %+v", result)
	}
	f.cfg.FetchTimeoutMS = 100
	if result, _ := f.fetch("/", 0); result.Code != "timeout" || !strings.Contains(result.Output, "fetch_timeout_ms") {
		t.Errorf("got %+v", result)
	}
}

// Each paragraph reopens every formatting element, so 200 KB become 16 million elements.
func TestAParserBombEndsOnlyTheChild(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("<p>")
	for i := range 400 {
		fmt.Fprintf(&bomb, "<b id=%d>", i)
	}
	bomb.WriteString(strings.Repeat("<p>x", 40_000))
	f := newFetcher(t, func(w http.ResponseWriter, r *http.Request) {
		serve("text/html; charset=utf-8", map[string]string{"/bomb": bomb.String(), "/": "<p>fine"}[r.URL.Path])(w, r)
	})
	if result, _ := f.fetch("/bomb", 0); result.Code != "too_complex" {
		t.Errorf("got %.300s", result.Output)
	}
	if result, _ := f.fetch("/", 0); marked(result.Output) != "fine" {
		t.Errorf("afterwards: %s", result.Output)
	}
}
