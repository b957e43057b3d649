package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// BenchmarkPort times the first token straight from a server that answers at once, and through the adapter, in turn.
func BenchmarkPort(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		sendDelta(w, object{"content": "Hello"}, nil)
		sendDelta(w, object{}, "stop")
	}))
	defer upstream.Close()
	dir := home.Dir(b.TempDir())
	must(os.WriteFile(dir.Path("config.toml"), fmt.Appendf(nil, "[providers.p]\nbase_url = %q\nmodels = { native = {}, text.protocol = 'text' }", upstream.URL), 0o600))
	up := exec.Command(binary, "up", "--no-open")
	up.Env = append(config.WithoutProvider(os.Environ()), isolated(string(dir))...)
	said, err := up.StdoutPipe()
	must(err)
	must(up.Start())
	defer func() { _, _ = up.Process.Signal(os.Interrupt), up.Wait() }()
	for lines := bufio.NewScanner(said); lines.Scan() && !strings.Contains(lines.Text(), "#code="); {
		continue
	}
	adapter, _ := dir.Lookup("adapter")
	secret, err := dir.Secret()
	must(err)

	firstToken := func(url string, body []byte) time.Duration {
		r, _ := http.NewRequest(http.MethodPost, url+completions, bytes.NewReader(body))
		r.Header.Set("Authorization", "Bearer "+secret.Token(api.Owner))
		start := time.Now()
		response, err := http.DefaultClient.Do(r)
		must(err)
		defer response.Body.Close()
		line, _ := bufio.NewReader(response.Body).ReadString('\n')
		took := time.Since(start)
		if _, _ = io.Copy(io.Discard, response.Body); !strings.Contains(line, "Hello") {
			b.Fatal(line)
		}
		return took
	}
	for _, kb := range []int{1, 10, 100, 1000} {
		var messages []object
		for i := range kb {
			messages = append(messages, object{"role": []string{"user", "assistant"}[(kb-1-i)%2], "content": strings.Repeat("if a < b { say(\"木鱼\") }\n", 32)})
		}
		for _, model := range []string{"native", "text"} {
			body := event.JSON(object{"model": model, "messages": messages, "tools": weather, "stream": true})
			b.Run(fmt.Sprintf("%s %d KB", model, kb), func(b *testing.B) {
				var direct, through []time.Duration
				for b.Loop() {
					direct, through = append(direct, firstToken(upstream.URL, body)), append(through, firstToken("http://"+adapter.Addr, body))
				}
				median := func(d []time.Duration) float64 { return slices.Sorted(slices.Values(d))[len(d)/2].Seconds() * 1000 }
				b.ReportMetric(median(direct), "direct-ms")
				b.ReportMetric(median(through)-median(direct), "added-ms")
			})
		}
	}
}
