package files

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/tool"
)

//go:embed read.md
var readDoc string

const (
	defaultLines = 2000
	maxLine      = 2000 // bytes
	maxRead      = 48 << 10
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"most lines"`
}

func (a readArgs) subject() string { return a.Path }

type readData struct {
	version
	From  int `json:"from"`
	To    int `json:"to"`
	Lines int `json:"lines"`
}

func (t tools) read(_ context.Context, call api.Call, args readArgs) (tool.Result, error) {
	if args.Offset < 0 || args.Limit < 0 {
		return tool.Result{}, refuse("bad_arguments", `"offset" and "limit" cannot be negative`)
	}
	d, err := t.open(call, args.Path, sandbox.Policy.CanRead)
	if err != nil {
		return tool.Result{}, err
	} else if d.File == nil {
		return tool.Result{}, d.missing(call.Cwd)
	}
	if args.Limit == 0 {
		args.Limit = defaultLines
	}
	data := readData{version: version{d.name, disk.Hash(d.Content)}, From: max(args.Offset, 1)}
	var out strings.Builder
	for line := range strings.Lines(d.text) {
		if data.Lines++; data.Lines < data.From || data.Lines-data.From >= args.Limit || out.Len() > maxRead {
			continue
		}
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if len(line) > maxLine {
			line = fmt.Sprintf("%s [cut: the line has %d bytes]", clip(line, maxLine), len(line))
		}
		fmt.Fprintf(&out, "%d\t%s\n", data.Lines, line)
		data.To = data.Lines
	}
	switch {
	case data.Lines == 0:
		out.WriteString("[The file is empty.]\n")
	case data.From > data.Lines:
		return tool.Result{}, refuse("bad_arguments", `"offset" is %d, but the file ends at line %d`, data.From, data.Lines)
	case data.To < data.Lines:
		fmt.Fprintf(&out, "[Lines %d to %d of %d. Go on with offset=%d.]\n", data.From, data.To, data.Lines, data.To+1)
	}
	if !utf8.ValidString(out.String()) {
		out.WriteString("[Bytes that are not UTF-8 show as \ufffd. An edit keeps them, but cannot match them.]\n")
	}
	return tool.Result{Output: strings.ToValidUTF8(out.String(), "\ufffd"), Data: data}, nil
}
