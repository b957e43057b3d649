package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// BenchmarkTargetHTML reports the median fetch of the real pages from loopback, with no charset in the header.
// "fetch" is the time that the call logs, and the others are the caller's whole wait. Ten times a page is ten copies of it.
func BenchmarkTargetHTML(b *testing.B) {
	pages, _ := filepath.Glob(filepath.Join(reference(b, "web", "pages"), "[dr]*", "*", "source.html"))
	for _, way := range []string{"fetch", "nats", "cli"} {
		for _, copies := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", way, copies), func(b *testing.B) {
				s, mux := newStack(b), http.NewServeMux()
				for i, path := range pages {
					page, err := os.ReadFile(path)
					s.must(err)
					page = bytes.Repeat(page, copies)
					mux.HandleFunc(fmt.Sprint("/", i), func(w http.ResponseWriter, _ *http.Request) {
						w.Header().Set("Content-Type", "text/html")
						w.Header().Set("Content-Length", strconv.Itoa(len(page)))
						_, _ = w.Write(page)
					})
				}
				site := httptest.NewServer(mux)
				defer site.Close()
				s.configure(fmt.Sprintf("[web]\nallow_hosts = [%q]", site.Listener.Addr())).up()
				defer s.down()

				var times []float64
				for b.Loop() {
					for i := range pages {
						args, start := event.JSON(object{"url": fmt.Sprint(site.URL, "/", i)}), time.Now()
						if way == "nats" {
							wantEqual(b, "outcome", do(s, api.RunTool, api.RunRequest{Tool: "web_fetch", Args: args, Cwd: s.dir}).Outcome, event.OK)
						} else {
							s.must(s.command("tool", "web_fetch", string(args)).Run())
						}
						times = append(times, time.Since(start).Seconds()*1000)
					}
				}
				if way == "fetch" {
					for i, finished := range all[event.ToolFinished](s) {
						times[i] = finished.MS
					}
				}
				slices.Sort(times)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(times[len(times)/2], "ms")
			})
		}
	}
}
