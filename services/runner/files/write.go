package files

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/tool"
)

//go:embed write.md
var writeDoc string

// maxPatch bounds the diff that a result carries for the dashboard's card.
const maxPatch = 16 << 10

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a writeArgs) subject() string { return a.Path }

type changeData struct {
	version
	Created bool   `json:"created,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Patch   string `json:"patch,omitempty"`
	Cut     bool   `json:"cut,omitempty"` // Patch is only the start
}

func (t tools) write(ctx context.Context, call api.Call, args writeArgs) (tool.Result, error) {
	if n := len(args.Path); n > 0 && os.IsPathSeparator(args.Path[n-1]) {
		return tool.Result{}, refuse("is_folder", "that names a folder; name a file, and its folders are made")
	}
	d, err := t.openToChange(call, args.Path, args.Content)
	if err != nil {
		return tool.Result{}, err
	}
	known, stale, err := t.staleness(ctx, call, d)
	if err != nil {
		return tool.Result{}, err
	}
	// A person's own session lasts for ever, and what they once wrote says nothing of what they know now.
	if stale && (known.read || !call.ByUser) {
		return tool.Result{}, errStale()
	}
	content, marked := strings.CutPrefix(args.Content, text.BOM)
	if err := checkEncoding(d.text, nil, "", content); err != nil {
		return tool.Result{}, err
	}
	if marked && d.encoding == text.Plain {
		d.encoding = text.UTF8
	}
	if strings.Contains(d.text, "\r\n") && !strings.Contains(content, "\r\n") {
		content = text.Splice(d.text, []int{0}, text.LF(d.text), content)
	}
	data, err := t.save(ctx, call, d, content)
	out := fmt.Sprintf("Replaced %s (+%d -%d).", d.name, data.Added, data.Removed)
	if data.Created {
		out = fmt.Sprintf("Created %s (+%d).", d.name, data.Added)
	}
	return tool.Result{Output: out, Data: data}, err
}

// openToChange opens a file into which some text is to go.
func (t tools) openToChange(call api.Call, path, added string) (document, error) {
	d, err := t.open(call, path, sandbox.Policy.CanWrite)
	if err == nil && (text.TooLong(d.text) || text.TooLong(added)) {
		err = errTooLong()
	}
	return d, err
}

func errTooLong() error {
	return refuse("too_large", "a file of over %d lines cannot be changed with this tool; use a shell command", text.MaxLines)
}

// staleness reports whether the file has changed since the session last read or wrote it.
func (t tools) staleness(ctx context.Context, call api.Call, d document) (knowledge, bool, error) {
	if d.File == nil {
		return knowledge{}, false, nil
	}
	known, err := t.seen.recall(ctx, call.Session, d.name)
	return known, known.version != "" && known.version != disk.Hash(d.Content), err
}

func errStale() error {
	return refuse("stale", "the file has changed since you last read or wrote it; read it again, then retry")
}

// save gives the document new text, in the encoding and mode that it had.
func (t tools) save(ctx context.Context, call api.Call, d document, content string) (changeData, error) {
	next := &disk.File{Content: d.encoding.Encode(content)}
	if len(next.Content) > disk.MaxFile {
		return changeData{}, refuse("too_large", "the file would be larger than %d MiB; make it with a shell command", disk.MaxFile>>20)
	}
	if text.TooLong(content) {
		return changeData{}, errTooLong()
	}
	if d.File != nil {
		if next.Mode = d.Mode; d.Mode&0o200 == 0 {
			return changeData{}, refuse("read_only", "the file is read-only; if it is meant to change, make it writable first")
		}
	}
	if err := checkRecipes(d, content); err != nil {
		return changeData{}, err
	}
	if err := checkLostBytes(d, content); err != nil {
		return changeData{}, err
	}
	if !next.Equal(d.File) {
		if err := t.replace(ctx, call, d.path, d.File, next); err != nil {
			return changeData{}, err
		}
	}
	patch := text.Compare(d.text, content)
	data := changeData{
		version: version{d.name, disk.Hash(next.Content)}, Created: d.File == nil,
		Added: patch.Added, Removed: patch.Removed, Patch: patch.Text, Cut: len(patch.Text) > maxPatch,
	}
	if data.Cut {
		data.Patch = patch.Text[:strings.LastIndexByte(patch.Text[:maxPatch], '\n')+1]
	}
	return data, nil
}
