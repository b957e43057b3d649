package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/muyu-harness/muyu/services/tools/convert"
	"github.com/muyu-harness/muyu/services/tools/untrusted"
)

// sampleBytes is how much is converted of a body that showed no sign of ending.
const sampleBytes = 1 << 20

// document is a whole response as text.
type document struct {
	Page
	text string
	note string   // what the reader should know about the text, or why there is none
	flaw *failure // makes the call fail, although there is text to show
}

// read fills in d from the response.
func (f *Fetcher) read(ctx context.Context, resp *http.Response, whole bool, d *document) error {
	// net/http asks for gzip alone, and removes the header once it unpacks it.
	// Some servers put a charset or "none" there.
	if coding := strings.ToLower(resp.Header.Get("Content-Encoding")); !slices.Contains([]string{"", "identity", "none", "utf-8"}, coding) {
		return fail("unsupported_encoding", "the server packed it with %q, which was not asked for", untrusted.Line(coding, 40))
	}
	stream := bufio.NewReader(io.LimitReader(resp.Body, f.cfg.DownloadCapBytes+1))
	head, err := stream.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return cutShort(ctx, err, int64(len(head)))
	}
	var encoding string
	d.ContentType, encoding = mediaType(resp.Header.Get("Content-Type"), head)
	isHTML := d.ContentType == "text/html" || d.ContentType == "application/xhtml+xml"
	readable := isHTML || d.ContentType == convert.PDF || isText(d.ContentType)

	var body bytes.Buffer
	switch {
	case readable:
		body.Grow(int(min(max(resp.ContentLength, 0), f.cfg.DownloadCapBytes)) + bytes.MinRead)
		d.Bytes, err = body.ReadFrom(stream)
	case resp.ContentLength >= 0:
		d.Bytes, err = resp.ContentLength, nil
	default:
		d.Bytes, err = io.Copy(io.Discard, stream)
	}
	if err != nil {
		return cutShort(ctx, err, d.Bytes)
	}
	if d.Bytes > f.cfg.DownloadCapBytes && (readable || resp.ContentLength < 0) {
		body.Truncate(min(body.Len(), f.capped(resp, d)))
	}

	switch {
	case !readable:
		d.note = "This type has no text to show."
	case d.ContentType == convert.PDF && d.Truncated:
		return fail("too_large", "the PDF has more than %d bytes (web.download_cap_bytes), and a part of one cannot be read", f.cfg.DownloadCapBytes)
	case body.Len() == 0:
		d.note = "The body is empty."
	case isHTML:
		return f.convert(ctx, convert.Job{ContentType: "text/html" + charsetParameter(encoding), URL: d.FinalURL, Whole: whole}, body.Bytes(), d)
	case d.ContentType == convert.PDF:
		return f.convert(ctx, convert.Job{ContentType: convert.PDF}, body.Bytes(), d)
	default:
		d.text, err = decode(&body, encoding)
	}
	return err
}

// capped notes that the download cap was hit, and returns how many bytes are worth reading.
func (f *Fetcher) capped(resp *http.Response, d *document) int {
	limit := f.cfg.DownloadCapBytes
	d.Truncated, d.Bytes = true, limit
	switch {
	case resp.ContentLength >= 0:
		d.note = fmt.Sprintf("Only the first %d of its %d bytes were downloaded (web.download_cap_bytes).", limit, resp.ContentLength)
		return int(limit)
	case resp.Uncompressed:
		d.flaw = fail("too_large", "the compressed body unpacks to more than %d bytes (web.download_cap_bytes), and may be a compression bomb", limit)
	default:
		d.flaw = fail("too_large", "the body had not ended after %d bytes (web.download_cap_bytes), and may be endless", limit)
	}
	d.note = "This is only its beginning."
	return int(min(limit, sampleBytes))
}

func cutShort(ctx context.Context, err error, received int64) error {
	f := explain(ctx, err)
	return fail(f.code, "the body stopped or was too slow after %d bytes: %s", received, f.cause)
}

// mediaType believes the server, unless it gives one of the labels that servers put on files they do not know.
func mediaType(header string, head []byte) (name, encoding string) {
	name, params, _ := mime.ParseMediaType(header)
	vague := !strings.Contains(name, "/") || len(name) > 100 || strings.HasSuffix(name, "/octet-stream") ||
		name == "text/plain" && bytes.Contains(head, []byte{0, 0, 0})
	if vague || bytes.HasPrefix(head, []byte("%PDF-")) {
		name, _, _ = strings.Cut(http.DetectContentType(head), ";")
	}
	return name, params["charset"]
}

func charsetParameter(encoding string) string {
	if encoding == "" {
		return ""
	}
	return "; charset=" + encoding
}

func isText(mediaType string) bool {
	family, subtype, _ := strings.Cut(mediaType, "/")
	subtype = strings.TrimPrefix(subtype[strings.LastIndex(subtype, "+")+1:], "x-")
	return family == "text" || family != "image" && slices.Contains([]string{
		"json", "ndjson", "jsonl", "xml", "javascript", "ecmascript", "typescript", "yaml", "toml", "sh", "shellscript", "sql", "graphql", "tex",
	}, subtype)
}

func decode(body io.Reader, encoding string) (string, error) {
	if known, _ := charset.Lookup(encoding); known == nil {
		encoding = "utf-8"
	}
	decoded, err := charset.NewReader(body, "text/plain"+charsetParameter(encoding))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	_, err = io.Copy(&text, decoded)
	return strings.TrimPrefix(text.String(), "\ufeff"), err
}

func (f *Fetcher) convert(ctx context.Context, job convert.Job, body []byte, d *document) error {
	text, err := f.converters.Convert(ctx, job, body)
	switch {
	case err != nil:
		return err
	case text.Code != "":
		return cmp.Or(d.flaw, fail(text.Code, "%s", untrusted.Line(text.Cause, 300)))
	case text.Body == "" && job.ContentType == convert.PDF:
		d.note = "The PDF has no text that can be extracted; it may be a scan."
	case text.Body == "":
		d.note = cmp.Or(d.note, "The page has no text; it may need JavaScript, which is not run.")
	}
	d.Title, d.text = untrusted.Line(text.Title, 300), text.Body
	return nil
}
