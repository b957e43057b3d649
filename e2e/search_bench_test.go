//go:build unix

package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// BenchmarkTargetGrep is the worst of a glob and eight greps over Go's own source, or ten copies of it, each against ripgrep.
func BenchmarkTargetGrep(b *testing.B) {
	rg := need(b, "rg")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	s := newStack(b)
	s.must(err)
	source := filepath.Join(strings.TrimSpace(string(root)), "src")
	s.up()
	for _, scale := range []string{"1x", "10x"} {
		for _, way := range []string{"cli", "http"} {
			b.Run(way+"/"+scale, func(b *testing.B) {
				folder := source
				if scale == "10x" {
					folder = s.dir
					for _, name := range "0123456789" {
						if _, err := os.Stat(s.at(string(name))); err != nil {
							s.must(os.CopyFS(s.at(string(name)), os.DirFS(source)))
						}
					}
				}
				var worst float64
				for b.Loop() {
					worst = 0
					for _, pattern := range []string{
						"", "ErrUnexpectedEOF", "return", "(?i)session", "(?i)deadline exceeded", "TODO|FIXME|XXX", `func \(\w+ \*\w+\) Close\(`, `\b[A-Z]{4,}\d{3}\b`, `\p{Han}+`,
					} {
						tool, args, theirs := "grep", object{"pattern": pattern, "path": folder}, []string{"--line-number", pattern}
						if pattern == "" {
							tool, args, theirs = "glob", object{"pattern": folder + "/**/*_test.go"}, []string{"--files", "--glob", "*_test.go"}
						}
						ours := fastest(scale, func() {
							if way == "cli" {
								wantEqual(b, "outcome", s.tool(tool, args).Outcome, event.OK)
								return
							}
							_, body := s.fetch(s.request("runner", http.MethodPost, "/api/tools/"+tool, object{"cwd": s.dir, "args": args}))
							wantText(b, body, `"outcome":"ok"`)
						})
						ratio := ours / fastest(scale, func() { s.must(drained(exec.Command(rg, append(theirs, "--hidden", folder)...))) })
						b.Logf("%s %s: %.0f ms, %.2f", tool, pattern, 1000*ours, ratio)
						worst = max(worst, ratio)
					}
				}
				b.ReportMetric(worst, "x-ripgrep")
			})
		}
	}
}

// fastest is the least of a few runs, in seconds. A large input is steady enough for one.
func fastest(scale string, run func()) float64 {
	least := time.Hour
	for range map[string]int{"1x": 3, "10x": 1}[scale] {
		start := time.Now()
		run()
		least = min(least, time.Since(start))
	}
	return least.Seconds()
}

// drained runs a command into a pipe, as a caller of ripgrep would.
func drained(cmd *exec.Cmd) error {
	cmd.Stdout = io.Discard
	return cmd.Run()
}
