package files

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/linematch"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/tool"
)

//go:embed grep.md
var grepDoc string

const (
	maxShown  = 240 // bytes of a matching line
	chunkSize = 128 << 10
)

var errBinary = errors.New("binary")

type grepArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty" jsonschema:"file, folder or glob"`
}

func (a grepArgs) subject() string { return a.Path }

type grepData struct {
	Matches []result `json:"matches"`
	Total   int      `json:"total"`
}

func (t tools) grep(ctx context.Context, call api.Call, args grepArgs) (tool.Result, error) {
	if args.Pattern == "" || len(args.Pattern) > maxPattern {
		return tool.Result{}, refuse("bad_pattern", `"pattern" must have 1 to %d bytes`, maxPattern)
	}
	pattern, err := linematch.Compile(args.Pattern)
	if err != nil {
		return tool.Result{}, refuse("bad_pattern", `%v; put \ before punctuation that is meant as text (RE2 has no lookaround or backreferences)`, err)
	}
	s, err := t.grepSearch(call, cmp.Or(args.Path, "."))
	if err != nil {
		return tool.Result{}, err
	}
	s.wide = strings.ContainsFunc(args.Pattern, wide) || strings.Contains(args.Pattern, `\p`)
	scanners := sync.Pool{New: func() any { return &scanner{pattern.Matcher(), make([]byte, chunkSize)} }}
	scan := func(ctx context.Context, folder *os.Root, file, name string) error {
		sc := scanners.Get().(*scanner)
		defer scanners.Put(sc)
		return sc.file(ctx, folder, file, name, s)
	}
	if s.pattern == "" {
		err = s.scanOne(ctx, scan)
	} else {
		err = s.run(ctx, call.Cwd, func(ctx context.Context, e walk.Entry) {
			if !e.Type().IsRegular() {
				return
			}
			if err := scan(ctx, e.Parent, e.Name(), s.name(e)); err != nil && !errors.Is(err, errBinary) && ctx.Err() == nil {
				s.unreadable.Add(1)
			}
		})
	}
	s.trim()
	var out strings.Builder
	for _, r := range s.results {
		fmt.Fprintf(&out, "%s:%d:%s\n", r.Path, r.Line, r.Text)
	}
	return tool.Result{Output: out.String() + s.footer("lines"), Data: grepData{append([]result{}, s.results...), s.total}}, err
}

// grepSearch has no pattern if path is one file.
func (t tools) grepSearch(call api.Call, path string) (*search, error) {
	top, err := t.locate(call, path, sandbox.Policy.CanRead)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Lstat(top.path)
	}
	switch {
	case err != nil && strings.ContainsAny(path, "*?[{"):
		if !strings.Contains(filepath.ToSlash(path), "/") {
			path = "**/" + path // as in rg --glob
		}
		return t.newSearch(call, path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return &search{top: top, pattern: "**"}, nil
	case !info.Mode().IsRegular():
		return nil, disk.ErrNotRegular
	}
	return &search{top: top}, nil
}

func (s *search) scanOne(ctx context.Context, scan func(context.Context, *os.Root, string, string) error) error {
	folder, err := disk.OpenFolder(filepath.Dir(s.top.path))
	if err != nil {
		return err
	}
	defer folder.Close()
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	switch err = scan(ctx, folder, filepath.Base(s.top.path), s.top.name); {
	case errors.Is(err, errBinary):
		return refuse("binary", "it is a binary file; use a shell command such as grep -a")
	case errors.Is(err, context.DeadlineExceeded):
		s.timedOut = true
		return nil
	}
	return err
}

// scanner searches files of any size in chunks of whole lines.
type scanner struct {
	*linematch.Matcher
	buffer []byte
}

func (sc *scanner) file(ctx context.Context, folder *os.Root, file, name string, s *search) error {
	f, info, err := disk.OpenRegular(folder, file)
	if err != nil {
		return err
	}
	defer f.Close()
	// Knowing the size spares each file a read that finds nothing. Files of /proc claim to have none.
	var source io.Reader = f
	if info.Size() > 0 {
		source = io.LimitReader(f, info.Size())
	}
	held, err := io.ReadFull(source, sc.buffer)
	encoding, ok := text.Sniff(sc.buffer[:held])
	if !ok {
		return errBinary
	} else if encoding != text.Plain {
		source = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(sc.buffer[:held])), source), unicode.BOMOverride(transform.Nop))
		held, err = io.ReadFull(source, sc.buffer)
	}

	var first []result
	count, line, wanted, foreign := 0, 1, s.wants(name), false
	defer func() { s.add(count, first...) }() // also when the time is up
	for ctx.Err() == nil {
		chunk := sc.buffer[:held]
		if end := bytes.LastIndexByte(chunk, '\n'); err == nil && end >= 0 {
			chunk = chunk[:end+1]
		} else if err == nil && held < disk.MaxFile { // one line fills the buffer
			sc.buffer, chunk = append(sc.buffer, sc.buffer...), nil
		}
		if s.wide && !foreign && !utf8.Valid(chunk) {
			foreign = true
			s.foreign.Add(1)
		}
		counted := 0
		for match := range sc.Lines(ctx, chunk) {
			if count++; wanted && count <= maxResults {
				line, counted = line+bytes.Count(chunk[counted:match.Offset], []byte{'\n'}), match.Offset
				first = append(first, result{name, line, excerpt(match)})
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return err
		}
		line += bytes.Count(chunk[counted:], []byte{'\n'})
		kept := copy(sc.buffer, sc.buffer[len(chunk):held])
		held, err = io.ReadFull(source, sc.buffer[kept:])
		held += kept
	}
	return ctx.Err()
}

// excerpt is the line, or the part of a long one that has the match.
func excerpt(line linematch.Line) string {
	shown, cut := line.Text, ""
	if line.End > maxShown {
		from := line.End - maxShown*2/3
		for from < line.End && !utf8.RuneStart(shown[from]) {
			from++
		}
		shown, cut = shown[from:], "…"
	}
	return cut + strings.ToValidUTF8(clip(string(shown[:min(len(shown), maxShown+1)]), maxShown), "\ufffd")
}
