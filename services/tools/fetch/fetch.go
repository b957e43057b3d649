// Package fetch is the web_fetch tool: it reads a public URL as text, a part at a time.
package fetch

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/tools/convert"
	"github.com/muyu-harness/muyu/services/tools/guard"
	"github.com/muyu-harness/muyu/services/tools/recent"
	"github.com/muyu-harness/muyu/services/tools/untrusted"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const largeBody = 4 << 20

//go:embed web_fetch.md
var description string

// Page is the `data` of a fetch. The text itself is in the output alone.
type Page struct {
	URL         string `json:"url"`
	FinalURL    string `json:"final_url"`
	Status      int    `json:"status,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Title       string `json:"title,omitempty"`
	Bytes       int64  `json:"bytes"`
	Chars       int    `json:"chars"` // of the whole text
	Offset      int    `json:"offset"`
	NextOffset  int    `json:"next_offset,omitempty"`
	Truncated   bool   `json:"truncated"` // by either cap
	Proxied     bool   `json:"proxied,omitempty"`
	Code        string `json:"code,omitempty"`
}

type arguments struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty" jsonschema:"character to go on from"`
	Whole  bool   `json:"whole,omitempty" jsonschema:"keep menus and comments too"`
}

// Fetcher fetches under one set of settings.
type Fetcher struct {
	cfg        config.Web
	transport  *guard.Transport
	converters *convert.Pool
	// unfinished holds long documents, so that an offset counts in the text that it came from.
	unfinished recent.Cache[arguments, document]
}

// New makes a Fetcher that reaches the outside only through network.
func New(cfg config.Web, network guard.Network) *Fetcher {
	return &Fetcher{
		cfg: cfg, transport: guard.New(network, cfg.AllowHosts, cfg.AllowFakeIP), converters: convert.NewPool(),
		unfinished: recent.Cache[arguments, document]{Size: 4, Life: 5 * time.Minute},
	}
}

// Tool returns web_fetch.
func (f *Fetcher) Tool() tool.Tool { return tool.New("web_fetch", description, event.Net, f.run) }

func (f *Fetcher) run(ctx context.Context, _ api.Call, args arguments) tool.Result {
	if args.Offset < 0 {
		return tool.Fail("bad_arguments", `web_fetch: "offset" is %d, but cannot be negative`, args.Offset)
	}
	key := arguments{URL: args.URL, Whole: args.Whole}
	d, kept := f.unfinished.Get(key)
	if !kept || args.Offset == 0 {
		ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(f.cfg.FetchTimeoutMS)*time.Millisecond,
			fail("timeout", "it timed out after %d ms (web.fetch_timeout_ms)", f.cfg.FetchTimeoutMS))
		defer cancel()
		d = document{}
		defer func() {
			if d.Bytes > largeBody { // an idle process would hold the memory for minutes
				debug.FreeOSMemory()
			}
		}()
		if err := f.load(ctx, args, &d); err != nil {
			return d.failed(explain(ctx, err))
		}
		if d.Chars = utf8.RuneCountInString(d.text); d.Chars > f.cfg.BodyCapChars || kept {
			f.unfinished.Put(key, d)
		}
	}
	if args.Offset > 0 && args.Offset >= d.Chars {
		return d.failed(fail("bad_arguments", "offset %d is past the end of its %d characters", args.Offset, d.Chars))
	}
	return d.part(args.Offset, f.cfg.BodyCapChars)
}

func (f *Fetcher) load(ctx context.Context, args arguments, d *document) error {
	u, err := parseURL(args.URL)
	if err != nil {
		return err
	}
	d.URL, d.FinalURL = u.Redacted(), u.Redacted()
	resp, err := f.get(ctx, u, &d.Page)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	d.FinalURL, d.Status, d.Proxied = resp.Request.URL.String(), resp.StatusCode, f.transport.Proxied(resp.Request)
	return f.read(ctx, resp, args.Whole, d)
}

func (d document) failed(f *failure) tool.Result {
	d.Code = f.code
	subject := strings.TrimSpace("web_fetch " + d.URL)
	if d.FinalURL != d.URL {
		subject += ", redirected to " + d.FinalURL + ","
	}
	return tool.Result{Code: f.code, Data: d.Page, Output: fmt.Sprintf("%s failed (%s): %s", subject, f.code, f.cause)}
}

// part is the result that shows at most limit characters from offset on.
func (d document) part(offset, limit int) tool.Result {
	text := d.text[byteIndex(d.text, offset):]
	text = text[:byteIndex(text, limit)]
	d.Offset = offset
	if offset+limit < d.Chars {
		d.Truncated, d.NextOffset = true, offset+limit
	}
	var lines []string
	if d.flaw != nil {
		lines, d.Code = append(lines, d.failed(d.flaw).Output), d.flaw.code
	}
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", d.Status, http.StatusText(d.Status)))
	lines = append(lines, fmt.Sprintf("%s (%s, %s, %d bytes)", d.FinalURL, status, d.ContentType, d.Bytes))
	if d.note != "" {
		lines = append(lines, d.note)
	}
	if d.Title != "" && offset == 0 {
		text = strings.TrimSuffix("Title: "+d.Title+"\n\n"+text, "\n\n")
	}
	if text != "" {
		lines = append(lines, untrusted.Mark(text))
	}
	if d.NextOffset > 0 {
		lines = append(lines, fmt.Sprintf("Truncated: characters %d to %d of %d. Go on with offset=%[2]d.", offset, d.NextOffset, d.Chars))
	}
	return tool.Result{Code: d.Code, Data: d.Page, Output: strings.Join(lines, "\n")}
}

// byteIndex is where a text's nth character begins, or its end.
func byteIndex(text string, n int) int {
	for i := range text {
		if n == 0 {
			return i
		}
		n--
	}
	return len(text)
}
