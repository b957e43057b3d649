// Package convert turns HTML and PDF into text, in a child process.
//
// A few kilobytes of either can make a parser take minutes or gigabytes, and Go
// can neither stop a goroutine nor survive running out of memory. A child can
// be killed, and the memory that a large page took goes back when it ends.
package convert

import (
	"bytes"
	"mime"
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

func (j Job) run(body []byte) Text {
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

// parse obeys a charset that the server names, which dom.Parse has no way to be told.
func parse(body []byte, contentType string) (*html.Node, error) {
	if _, params, _ := mime.ParseMediaType(contentType); params["charset"] == "" {
		return dom.Parse(bytes.NewReader(body))
	}
	text, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return nil, err
	}
	return html.Parse(text)
}
