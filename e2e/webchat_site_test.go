package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb/pow"
	"github.com/muyu-harness/muyu/shared/event"
)

const webToken = "web+Token/0123456789abcdef"

// webChat stands in for DeepSeek's web chat. A wrong proof, a parent that it never
// finished, or a message while it is writing another reply fails the test.
type webChat struct {
	*httptest.Server
	t testing.TB

	mu       sync.Mutex
	replies  []webReply
	page     string           // the script of the login page
	puzzles  map[string]int   // answers, by challenge; each is good once
	chats    map[string][]int // the finished replies, by conversation
	writing  int              // the id of the reply that is being written
	stopped  chan struct{}    // closed when that one is stopped
	requests []string         // every path that was asked for
	messages []webMessage
}

type webMessage struct {
	Chat      string `json:"chat_session_id"`
	Parent    int    `json:"parent_message_id"`
	ModelType string `json:"model_type"`
	Prompt    string
	Search    bool `json:"search_enabled"`
	id        int  // of its reply
}

// webReply ends as the site's replies do, unless end is "cut", "withdrawn", "open" (finished,
// but the stream stays open) or "endless" (until it is stopped). With json, there is no stream.
type webReply struct{ text, end, json string }

// newWebChat also points the stack at stand-ins only, and away from the keychain and its own model.
func newWebChat(s *stack, settings string) *webChat {
	c := &webChat{t: s.t, puzzles: map[string]int{}, chats: map[string][]int{}}
	c.Server = httptest.NewServer(c)
	s.t.Cleanup(func() {
		c.CloseClientConnections()
		c.Close()
	})
	s.env = slices.DeleteFunc(s.env, func(entry string) bool {
		return strings.HasPrefix(entry, "MUYU_BASE_URL=") || strings.HasPrefix(entry, "MUYU_API_KEY=") || strings.HasPrefix(entry, "MUYU_MODEL=")
	})
	s.configure(fmt.Sprintf("adapter.retry_wait_ms = 1\nlogin.keychain = false\nproviders.deepseek.base_url = %q\nproviders.deepseek-web.base_url = %q\n%s",
		s.model.URL+"/v1", c.URL, settings))
	return c
}

func (c *webChat) locked(use func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use()
}

// play answers each message with the next reply, and then with "done".
func (c *webChat) play(replies ...webReply) { c.locked(func() { c.replies = replies }) }

func (c *webChat) received() (messages []webMessage) {
	c.locked(func() { messages = slices.Clone(c.messages) })
	return messages
}

// count is how many requests had a path that ends so.
func (c *webChat) count(suffix string) (n int) {
	c.locked(func() {
		for _, path := range c.requests {
			if strings.HasSuffix(path, suffix) {
				n++
			}
		}
	})
	return n
}

func (c *webChat) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	path, isAPI := strings.CutPrefix(r.URL.Path, "/api/v0")
	if c.requests = append(c.requests, path); !isAPI {
		fmt.Fprintf(w, "<!DOCTYPE html><script>%s</script>", c.page)
		return
	}
	if r.UserAgent() != "muyu" || r.Header.Get("Cookie") != "" || r.Header.Get("X-Client-Version") == "" {
		c.t.Errorf("unexpected headers: %v", r.Header)
	}
	if r.Header.Get("Authorization") != "Bearer "+webToken {
		_, _ = w.Write(event.JSON(object{"code": 40003, "msg": "invalid token: " + r.Header.Get("Authorization")}))
		return
	}
	var data any
	switch path {
	case "/chat_session/create":
		id := event.NewID()
		c.chats[id], data = []int{}, object{"chat_session": object{"id": id}}
	case "/chat/create_pow_challenge":
		answer := 37 * len(c.requests)
		digest := pow.Hash(fmt.Sprint("salt_1800000000000_", answer))
		p := pow.Puzzle{Algorithm: pow.Algorithm, Challenge: hex.EncodeToString(digest[:]), Salt: "salt", Signature: "signed", Difficulty: 144000, ExpireAt: 1800000000000}
		c.puzzles[p.Challenge], data = answer, object{"challenge": p}
	case "/chat/stop_stream":
		var stop struct {
			ID int `json:"message_id"`
		}
		if json.NewDecoder(r.Body).Decode(&stop) == nil && stop.ID == c.writing {
			c.writing = 0
			close(c.stopped)
		}
	case "/chat/completion":
		c.complete(w, r)
		return
	}
	_, _ = w.Write(event.JSON(object{"code": 0, "data": object{"biz_code": 0, "biz_data": data}}))
}

func (c *webChat) complete(w http.ResponseWriter, r *http.Request) {
	var proof struct {
		Challenge, Signature string
		Answer               int
	}
	header, _ := base64.StdEncoding.DecodeString(r.Header.Get("X-Ds-Pow-Response"))
	_ = json.Unmarshal(header, &proof)
	m := webMessage{id: 2*len(c.messages) + 2}
	err := json.NewDecoder(r.Body).Decode(&m)
	finished, exists := c.chats[m.Chat]
	switch answer, issued := c.puzzles[proof.Challenge]; {
	case err != nil, !issued, answer != proof.Answer, proof.Signature != "signed":
		c.t.Errorf("a bad message or proof: %v, %s", err, header)
	case !exists, m.Parent != 0 && !slices.Contains(finished, m.Parent), m.Parent == 0 && len(finished) > 0:
		c.t.Errorf("the parent %d is none of the replies %v", m.Parent, finished)
	case c.writing != 0:
		c.t.Errorf("a message came while reply %d was being written", c.writing)
	}
	delete(c.puzzles, proof.Challenge)
	c.messages = append(c.messages, m)
	next := webReply{text: "<<<FINAL>>>\ndone"}
	if len(c.replies) > 0 {
		next, c.replies = c.replies[0], c.replies[1:]
	}
	if next.json != "" {
		fmt.Fprint(w, next.json)
		return
	}
	c.stream(w, r, m, next)
}

func (c *webChat) stream(w http.ResponseWriter, r *http.Request, m webMessage, reply webReply) {
	stopped := make(chan struct{})
	c.writing, c.stopped = m.id, stopped
	c.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(name string, data object) {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, event.JSON(data))
		_ = http.NewResponseController(w).Flush()
	}
	send("ready", object{"response_message_id": m.id})
	send("", object{"v": object{"response": object{"status": "WIP", "fragments": []object{{"type": "THINK", "content": "<<<SH>>>\ntouch thought\n<<<END_SH>>>"}}}}})
	send("", object{"p": "response/fragments", "o": "APPEND", "v": []object{{"type": "RESPONSE", "content": ""}}})
	for _, char := range reply.text {
		send("", object{"p": "response/fragments/-1/content", "v": string(char)})
	}
	if reply.end == "endless" {
		select {
		case <-stopped:
		case <-r.Context().Done():
		}
	}
	if c.mu.Lock(); reply.end == "endless" || reply.end == "cut" {
		return
	}
	c.writing = 0
	send("", object{"p": "response/status", "o": "SET", "v": "FINISHED"})
	if reply.end == "withdrawn" {
		send("", object{"p": "response", "o": "BATCH", "v": []object{{"p": "status", "v": "CONTENT_FILTER"}, {"p": "fragments", "v": []object{}}}})
		return
	}
	if c.chats[m.Chat] = append(c.chats[m.Chat], m.id); reply.end == "open" {
		c.mu.Unlock()
		<-r.Context().Done()
		c.mu.Lock()
	}
	send("close", object{})
}
