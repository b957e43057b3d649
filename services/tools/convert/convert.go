// Package convert turns HTML and PDF into text, in a child process.
//
// A few kilobytes of either can make a parser take minutes or gigabytes, and Go
// can neither stop a goroutine nor survive running out of memory. A child can
// be killed, and the memory that a large page took goes back when it ends.
package convert

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/muyu-harness/muyu/services/tools/page"
	"github.com/muyu-harness/muyu/services/tools/pdftext"
)

// PDF is the media type that is not converted as HTML.
const PDF = "application/pdf"

// Job says what a body is.
type Job struct {
	ContentType string
	URL         string // that links are relative to
	Whole       bool   // keep more than the main content
}

// Text is the outcome of a job.
type Text struct {
	Title, Body string
	// Code names a failure, and Cause explains it.
	Code, Cause string
}

// maxText bounds what the parent must hold: a long <base> makes every link as long.
const maxText = 32 << 20

func (j Job) run(body []byte) Text {
	text := j.convert(body)
	if len(text.Title)+len(text.Body) > maxText {
		return Text{Code: "too_complex", Cause: fmt.Sprintf("it makes more than %d MB of text", maxText>>20)}
	}
	return text
}

func (j Job) convert(body []byte) Text {
	if j.ContentType == PDF {
		title, text, err := pdftext.Extract(body)
		if err != nil {
			return Text{Code: "unreadable", Cause: "the PDF cannot be read: " + err.Error()}
		}
		return Text{Title: title, Body: text}
	}
	p, err := j.markdown(body)
	switch {
	case err != nil && strings.Contains(err.Error(), "open stack of elements"): // the parser's only sign of it
		return Text{Code: "too_deep", Cause: "its HTML is nested more than 512 elements deep"}
	case err != nil:
		return Text{Code: "unreadable", Cause: "the HTML cannot be read: " + err.Error()}
	}
	return Text{Title: p.Title, Body: p.Markdown}
}

func (j Job) markdown(body []byte) (page.Page, error) {
	location, err := url.Parse(j.URL)
	if err != nil {
		return page.Page{}, err
	}
	doc, err := parse(body, j.ContentType)
	if err != nil {
		return page.Page{}, err
	}
	return page.Convert(doc, location, j.Whole)
}

// parse obeys a BOM, then the server, then the page's own <meta>. The library looks for that
// only in the first kilobyte, so it is handed the tag itself. dom.Parse guesses where all are silent.
func parse(body []byte, contentType string) (*html.Node, error) {
	encoding, _, certain := charset.DetermineEncoding(body, contentType)
	if !certain {
		doc, err := html.Parse(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		meta := dom.QuerySelector(doc, `meta[charset]:not([charset=""]), meta[http-equiv=content-type i][content*=charset i]`)
		if meta == nil {
			return dom.Parse(bytes.NewReader(body))
		}
		var name string
		if encoding, name, _ = charset.DetermineEncoding([]byte(dom.OuterHTML(meta)), ""); name == "utf-8" {
			return doc, nil
		}
	}
	return html.Parse(encoding.NewDecoder().Reader(bytes.NewReader(body)))
}
