package files

import (
	"context"
	_ "embed"
	"path/filepath"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/tool"
)

//go:embed glob.md
var globDoc string

type globArgs struct {
	Pattern string `json:"pattern"`
}

func (a globArgs) subject() string { return a.Pattern }

type globData struct {
	Paths []string `json:"paths"`
	Total int      `json:"total"`
}

func (t tools) glob(ctx context.Context, call api.Call, args globArgs) (tool.Result, error) {
	pattern, folders := strings.CutSuffix(filepath.ToSlash(args.Pattern), "/")
	if pattern == "" {
		return tool.Result{}, refuse("bad_pattern", `"pattern" is empty; give one such as **/*.go`)
	}
	s, err := t.newSearch(call, pattern)
	if err != nil {
		return tool.Result{}, err
	}
	err = s.run(ctx, call.Cwd, func(_ context.Context, e walk.Entry) {
		if e.IsDir() != folders {
			return
		}
		if name := s.name(e); s.wants(name) {
			s.add(1, result{Path: name})
		} else {
			s.add(1)
		}
	})
	s.trim()
	data := globData{Paths: []string{}, Total: s.total}
	var out strings.Builder
	for _, r := range s.results {
		if folders {
			r.Path += "/"
		}
		data.Paths = append(data.Paths, r.Path)
		out.WriteString(r.Path + "\n")
	}
	out.WriteString(s.footer("paths"))
	if s.total == 0 && !strings.Contains(pattern, "**") {
		out.WriteString("[* stays within one folder; **/ goes through all.]\n")
	}
	return tool.Result{Output: out.String(), Data: data}, err
}
