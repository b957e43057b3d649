package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

const (
	maxResults      = 200
	maxPattern      = 4096
	maxCombinations = 4096
	searchTime      = 30 * time.Second
)

// search is a walk that keeps the first results by path, so that the same question gets the same answer.
type search struct {
	top        place
	pattern    string // for paths below top
	unreadable atomic.Int64
	wide       bool         // a grep for more than ASCII
	foreign    atomic.Int64 // files in which such a grep cannot match
	timedOut   bool

	mu      sync.Mutex
	results []result
	total   int
	last    string // results after this path would not be kept
}

type result struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// newSearch starts in the folder that the pattern names before its first wildcard.
func (t tools) newSearch(call api.Call, pattern string) (*search, error) {
	base, pattern := t.splitGlob(call, filepath.ToSlash(pattern))
	// The matcher tries each combination in turn, and cannot be stopped.
	combinations := 1
	for group := range strings.SplitSeq(pattern, "{") {
		combinations = min(combinations*(strings.Count(group, ",")+1), maxCombinations+1)
	}
	if len(pattern) > maxPattern || combinations > maxCombinations {
		return nil, refuse("bad_pattern", "a glob may have %d bytes, and its braces %d combinations; search in parts", maxPattern, maxCombinations)
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, refuse("bad_pattern", `the glob has an unclosed [ or {, or ends in \; put \ before one that is part of a name`)
	}
	top, err := t.locate(call, base+"/", sandbox.Policy.CanRead)
	return &search{top: top, pattern: pattern}, err
}

// splitGlob cuts a glob before its first wildcard. The brackets in a real folder's name, such as app/[id], are none.
func (t tools) splitGlob(call api.Call, glob string) (base, pattern string) {
	base, pattern = doublestar.SplitPattern(glob)
	for {
		name, rest, more := strings.Cut(pattern, "/")
		if !more || strings.Contains(name, "*") {
			return base, pattern
		}
		folder := strings.TrimSuffix(base, "/") + "/" + name
		p, err := t.locate(call, folder, sandbox.Policy.CanRead)
		if err != nil {
			return base, pattern
		}
		if info, err := os.Lstat(p.path); err != nil || !info.IsDir() {
			return base, pattern
		}
		base, pattern = doublestar.SplitPattern(rest)
		base = folder + "/" + base
	}
}

// run calls visit, from several goroutines, with each entry that matches the pattern and is not ignored.
func (s *search) run(ctx context.Context, cwd string, visit func(context.Context, walk.Entry)) error {
	root, err := disk.OpenFolder(s.top.path)
	if err != nil {
		return err
	}
	defer root.Close()
	limited, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	depth := strings.Count(s.pattern, "/")
	deep := strings.Contains(s.pattern, "**")
	suffix := s.pattern[strings.LastIndexAny(s.pattern, `*?]}\/`)+1:]
	err = walk.Walker{
		Rules: walk.Above(s.top.path, cwd), Hidden: s.top.hidden,
		Unreadable: func(string) { s.unreadable.Add(1) },
		Visit: func(e walk.Entry) (bool, error) {
			match := e.Rel == s.pattern || strings.HasSuffix(e.Rel, suffix) && doublestar.MatchUnvalidated(s.pattern, e.Rel)
			enter := e.IsDir() && (deep || strings.Count(e.Rel, "/") < depth)
			// What is named in full is wanted, ignored or not.
			if (match || enter) && e.Rel != s.pattern && e.Ignored() {
				return false, nil
			}
			if match {
				visit(limited, e)
			}
			return enter, nil
		},
	}.Walk(limited, root, s.top.path)
	if s.timedOut = errors.Is(limited.Err(), context.DeadlineExceeded); s.timedOut {
		return nil
	}
	return err
}

func (s *search) name(e walk.Entry) string {
	if s.top.name == "." {
		return e.Rel
	}
	return path.Join(filepath.ToSlash(s.top.name), e.Rel)
}

// wants reports whether results in the named file could still be among the first.
func (s *search) wants(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last == "" || name < s.last
}

// add takes a file's count of results, and the first of them in order.
func (s *search) add(count int, first ...result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total += count
	if s.results = append(s.results, first...); len(s.results) > 2*maxResults {
		s.trim()
	}
}

func (s *search) trim() {
	slices.SortStableFunc(s.results, func(a, b result) int { return strings.Compare(a.Path, b.Path) })
	if len(s.results) > maxResults {
		s.results = s.results[:maxResults]
		s.last = s.results[maxResults-1].Path
	}
}

// footer says what the listed results leave out.
func (s *search) footer(noun string) string {
	var notes []string
	if s.total == 0 && !s.timedOut {
		notes = append(notes, "No "+noun+" match. Ignored files are left out unless you name them or their folder.")
	} else if s.total > len(s.results) {
		notes = append(notes, fmt.Sprintf("The first %d of %d %s. Narrow the search to see others.", len(s.results), s.total, noun))
	}
	if s.timedOut {
		notes = append(notes, fmt.Sprintf("The search was stopped after %v, so there may be more; give a smaller folder or a simpler pattern.", searchTime))
	}
	if n := s.unreadable.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("Files or folders that could not be read: %d.", n))
	}
	if n := s.foreign.Load(); n > 0 {
		notes = append(notes, fmt.Sprintf("Files that are not UTF-8, in which only ASCII can match: %d. Search them with a command such as iconv.", n))
	}
	if len(notes) == 0 {
		return ""
	}
	return "[" + strings.Join(notes, " ") + "]\n"
}
