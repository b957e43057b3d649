package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

// meter stands between Muyu and the model, and times what Muyu does between a
// reply's end and the whole of the next request.
type meter struct {
	*httptest.Server
	model http.Handler
	reset string // a stand-in model's way to start afresh; a real one answers 404

	mu      sync.Mutex
	script  script
	since   time.Time
	timings timings
	body    bytes.Buffer
}

// script is what the built-in stand-in asks for.
type script struct {
	steps   int
	command string
}

type timings struct {
	launch    time.Duration
	firstSize int
	gaps      []time.Duration
}

func startMeter(model string) (*meter, error) {
	m := &meter{}
	if m.model = http.HandlerFunc(m.standIn); model != "" {
		target, err := url.Parse(model)
		if err != nil || target.Host == "" {
			return nil, fmt.Errorf("-model %q is not a URL", model)
		}
		m.model = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
		m.reset = target.Scheme + "://" + target.Host + "/reset"
	}
	m.Server = httptest.NewServer(m)
	return m, nil
}

func (m *meter) begin(s script) {
	if response, err := http.Post(m.reset, "", nil); err == nil {
		_ = response.Body.Close()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.timings, m.since = s, timings{}, time.Now()
}

func (m *meter) end() timings {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.timings
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.body.Reset()
	if _, err := m.body.ReadFrom(r.Body); err != nil {
		return
	}
	if waited := time.Since(m.since); m.timings.launch == 0 {
		m.timings.launch, m.timings.firstSize = waited, m.body.Len()
	} else {
		m.timings.gaps = append(m.timings.gaps, waited)
	}
	r.Body = io.NopCloser(&m.body)
	m.model.ServeHTTP(w, r)
	m.since = time.Now()
}

func (m *meter) standIn(w http.ResponseWriter, _ *http.Request) {
	delta := `{"content":"done"}`
	if step := len(m.timings.gaps); step < m.script.steps {
		arguments, _ := json.Marshal(map[string]string{"command": fmt.Sprint(m.script.command, " # ", step)}) // Muyu pauses a model that repeats itself
		quoted, _ := json.Marshal(string(arguments))
		delta = fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call_%d","function":{"name":"shell","arguments":%s}}]}`, step, quoted)
	}
	fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
}
