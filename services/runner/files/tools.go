// Package files is the tools that read, write, edit, list and search files.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/tool"
)

// Replacer is [disk.Replace] as the work of a call. It takes one call at a time for a folder.
type Replacer func(ctx context.Context, call api.Call, path string, old, next *disk.File) error

type tools struct {
	cfg     config.Config
	replace Replacer
	seen    *memory
}

// Tools returns the file tools.
func Tools(cfg config.Config, conn *api.Conn, replace Replacer) []tool.Tool {
	t := tools{cfg, replace, &memory{conn: conn}}
	return []tool.Tool{
		define("read", readDoc, event.Read, t.read),
		define("write", writeDoc, event.Write, t.write),
		define("edit", editDoc, event.Write, t.edit),
		define("glob", globDoc, event.Read, t.glob),
		define("grep", grepDoc, event.Read, t.grep),
	}
}

// refusal is an error that has a code for tool.finished.
type refusal struct{ tool.Result }

func (r refusal) Error() string { return r.Output }

func refuse(code, format string, args ...any) error { return refusal{tool.Fail(code, format, args...)} }

// subject is a tool's arguments, which can say what they are about.
type subject interface{ subject() string }

// define starts each error with the tool and its subject.
func define[A subject](name, doc string, effect event.Effect, run func(context.Context, api.Call, A) (tool.Result, error)) tool.Tool {
	return tool.New(name, doc, effect, func(ctx context.Context, call api.Call, args A) tool.Result {
		result, err := run(ctx, call, args)
		if err == nil {
			return result
		}
		r := explain(err)
		return tool.Fail(r.Code, "%s: %s", strings.TrimSpace(name+" "+clip(args.subject(), 300)), r.Output)
	})
}

func explain(err error) tool.Result {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.Result
	}
	switch {
	case errors.Is(err, disk.ErrTooLarge):
		return tool.Fail("too_large", "%v; use grep, or a shell command such as head, tail or sed", err)
	case errors.Is(err, disk.ErrNotRegular):
		return tool.Fail("special_file", "it is a pipe, socket or device, not a regular file; use a shell command")
	case errors.Is(err, disk.ErrChanged):
		return tool.Fail("stale", "%v; read it again, then retry", err)
	case errors.Is(err, fs.ErrNotExist):
		return tool.Fail("not_found", "no such file or folder; find it with glob")
	}
	return tool.Fail("io", "%s", disk.Cause(err))
}

// place is a path that a call may use.
type place struct {
	path   string // absolute, with links resolved
	name   string // as it is shown
	hidden func(path string) bool
}

// locate resolves a path and, for a confined call, judges where it leads.
func (t tools) locate(call api.Call, path string, may func(sandbox.Policy, string) error) (place, error) {
	if path == "" {
		return place{}, refuse("bad_arguments", `"path" is empty; name a file`)
	}
	if _, err := os.Stat(call.Cwd); err != nil { // or a write would make it anew, beside the real one
		return place{}, refuse("not_found", "the session's folder %s cannot be used (%s); it may have been moved, so ask the user", call.Cwd, disk.Cause(err))
	}
	if expanded, err := config.ExpandTilde(path); err == nil {
		path = expanded
	}
	path, err := disk.Resolve(call.Cwd, path)
	p := place{path: path, name: disk.Name(call.Cwd, path), hidden: func(string) bool { return false }}
	if err != nil || !call.Confined {
		return p, err
	}
	policy := sandbox.For(t.cfg, call.Cwd)
	if err := may(policy, path); err != nil {
		return p, refuse("sandbox", "%v", err)
	}
	policy = policy.Under(filepath.Dir(path))
	p.hidden = func(path string) bool { return policy.CanRead(path) != nil }
	return p, nil
}

// document is a text file. Its File is nil if it does not exist.
type document struct {
	place
	*disk.File
	text     string
	encoding text.Encoding
}

func (t tools) open(call api.Call, path string, may func(sandbox.Policy, string) error) (d document, err error) {
	if d.place, err = t.locate(call, path, may); err != nil {
		return d, err
	}
	if d.File, err = disk.Load(d.path); err != nil || d.File == nil {
		return d, err
	}
	if d.Mode.IsDir() {
		return d, refuse("is_folder", "it is a folder; name a file, or list it with glob")
	} else if !d.Mode.IsRegular() {
		return d, disk.ErrChanged
	}
	var ok bool
	if d.text, d.encoding, ok = text.Decode(d.Content); !ok {
		return d, refuse("binary", "it is a binary file of %d bytes; use a shell command that knows its format", len(d.Content))
	}
	return d, nil
}

// missing is the error for a file that does not exist. It names a neighbour that may have been meant.
func (d document) missing(cwd string) error {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	folder, want := filepath.Dir(d.path), stem(filepath.Base(d.path))
	if root, err := disk.OpenFolder(folder); err == nil {
		defer root.Close()
		entries, _ := fs.ReadDir(root.FS(), ".")
		for _, e := range entries {
			if near := filepath.Join(folder, e.Name()); want != "" && strings.EqualFold(stem(e.Name()), want) && !d.hidden(near) {
				return refuse("not_found", "no such file; did you mean %s?", disk.Name(cwd, near))
			}
		}
	}
	return fs.ErrNotExist
}

// clip keeps about the first n bytes of s.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + "…"
}
