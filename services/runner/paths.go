package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
)

const mostPaths, pathsTime = 20, time.Second

func findPaths(ctx context.Context, req api.PathsRequest) (api.PathList, error) {
	cwd, err := resolveFolder(req.Cwd)
	if err != nil {
		return api.PathList{}, api.Errorf(api.Invalid, "cannot look in %q: %v", req.Cwd, err)
	}
	root, err := disk.OpenFolder(cwd)
	if err != nil {
		return api.PathList{}, err
	}
	defer root.Close()
	ctx, cancel := context.WithTimeout(ctx, pathsTime)
	defer cancel()

	best := bestPaths{text: strings.ToLower(strings.ReplaceAll(req.Text, `\`, "/")), paths: []string{}}
	err = walk.Walker{
		Rules: walk.Above(cwd, cwd), Hidden: func(string) bool { return false }, Unreadable: func(string) {},
		Visit: func(e walk.Entry) (bool, error) {
			switch {
			case e.Ignored():
				return false, nil
			case e.IsDir():
				best.offer(e.Rel + "/")
			default:
				best.offer(e.Rel)
			}
			return true, nil
		},
	}.Walk(ctx, root, cwd)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return api.PathList{Paths: best.paths}, err
}

// bestPaths keeps those that hold the text: first where the name itself does, then the shortest.
type bestPaths struct {
	text  string
	mu    sync.Mutex
	paths []string
}

func (b *bestPaths) offer(candidate string) {
	if !strings.Contains(strings.ToLower(candidate), b.text) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	at, _ := slices.BinarySearchFunc(b.paths, candidate, func(x, y string) int {
		return cmp.Or(b.rank(x)-b.rank(y), len(x)-len(y), strings.Compare(x, y))
	})
	b.paths = slices.Insert(b.paths, at, candidate)[:min(len(b.paths)+1, mostPaths)]
}

func (b *bestPaths) rank(p string) int {
	if strings.Contains(strings.ToLower(path.Base(p)), b.text) {
		return 0
	}
	return 1
}
