package openai

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

func clientOf(t *testing.T, deepSeek bool, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(Settings{BaseURL: server.URL, DeepSeek: deepSeek, IdleTimeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestServerThatClosesKeptConnections(t *testing.T) {
	var used sync.Map
	c := clientOf(t, false, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, line(object{"content": "Hi"}, "stop"))
	})
	for range 3 {
		if r := c.Reply(t.Context(), provider.Request{}, nowhere); r.Outcome != provider.OK {
			t.Fatalf("got %+v", r)
		}
	}
}

func TestRequestSuitsTheServer(t *testing.T) {
	for deepSeek, effort := range map[bool]string{true: `"thinking":{"type":"disabled"}`, false: `"reasoning_effort":"none"`} {
		c := clientOf(t, deepSeek, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), `"max_tokens"`) {
				http.Error(w, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", http.StatusBadRequest)
				return
			}
			_, _ = io.WriteString(w, line(object{"content": string(body)}, "stop")+`data: {"usage":{"cost":0.25}}`+"\n\n")
		})
		r := c.Reply(t.Context(), provider.Request{Effort: "none", MaxTokens: 9}, nowhere)
		if !strings.Contains(r.Reply.Text, effort) || !strings.Contains(r.Reply.Text, `"max_completion_tokens":9`) || r.CostUSD != 0.25 {
			t.Errorf("got %+v", r)
		}
	}
}

func TestQuirksChangeOnlyWhatTheyMust(t *testing.T) {
	var messages provider.Messages
	for _, message := range []string{
		`{"role":"system","content":"s"}`, `{"role":"user","content":"a"}`, `{"role":"user","content":[{"type":"text","text":"b"}]}`,
		`{"role":"assistant","content":",\"reasoning_content\":\"","reasoning_content":"\"\\"}`, `{"role":"user","content":"c"}`,
	} {
		messages.AddEncoded([]byte(message))
	}
	pieces := quirks{plain: true, alternates: true}.apply(messages)
	got, _ := io.ReadAll(&pieces)
	if want := `{"role":"system","content":"s"},{"role":"user","content":"a\nb"},` +
		`{"role":"assistant","content":",\"reasoning_content\":\""},{"role":"user","content":"c"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestARefusalThatQuotesCredentialsDoesNotPassThemOn(t *testing.T) {
	for _, c := range []struct{ user, query, key, padding, want string }{
		{key: "sk-0123456789", want: "Bearer [key] /chat/completions"},
		{key: "sk-0123456789", padding: strings.Repeat("x", 585), want: "Bearer [key]"},
		{user: "me:p%40ssword@", want: "Basic [key] [key] /chat/completions"},
		{query: "?code=0123", want: "/chat/completions?[key]"},
	} {
		server := clientOf(t, false, func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			http.Error(w, c.padding+r.Header.Get("Authorization")+" "+password+" "+r.RequestURI, http.StatusUnauthorized)
		})
		client, _ := New(Settings{BaseURL: "http://" + c.user + server.base.Host + c.query, IdleTimeout: time.Minute})
		if r := client.Reply(t.Context(), provider.Request{Key: c.key}, nowhere); r.Detail != c.padding+c.want {
			t.Errorf("got %q, want %q", r.Detail, c.want)
		}
	}
}
