package deepseekweb

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb/pow"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	apiRoot        = "/api/v0"
	completionPath = "/chat/completion"
	// grace is how long a stream is read after its final status, in case the site withdraws the reply.
	grace = 3 * time.Second
)

// site makes the web chat's requests with one token. It sends only what the protocol needs, under Muyu's own name.
type site struct {
	http         *http.Client
	url, version string
	idle         time.Duration
	token        string
}

// completion is the body of a message.
type completion struct {
	Chat      string   `json:"chat_session_id"`
	Parent    *int64   `json:"parent_message_id"`
	ModelType string   `json:"model_type"`
	Prompt    string   `json:"prompt"`
	Files     []string `json:"ref_file_ids"`
	Thinking  bool     `json:"thinking_enabled"`
	Search    bool     `json:"search_enabled"`
	Preempt   bool     `json:"preempt"`
}

// send posts body, or gets if there is none.
func (s site) send(ctx context.Context, path string, body any, proof string) (*http.Response, *failure) {
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method, content = http.MethodPost, event.JSON(body)
	}
	r, err := http.NewRequestWithContext(ctx, method, s.url+apiRoot+path, bytes.NewReader(content))
	if err != nil {
		return nil, &failure{kind: refused, message: err.Error()}
	}
	r.Header.Set("Authorization", "Bearer "+s.token)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "muyu")
	r.Header.Set("X-Client-Platform", "web")
	r.Header.Set("X-Client-Version", s.version)
	if proof != "" {
		r.Header.Set("X-Ds-Pow-Response", proof)
	}
	response, err := s.http.Do(r)
	if err != nil {
		return nil, &failure{kind: unreachable, message: errors.Unwrap(err).Error()}
	}
	return response, nil
}

// call makes a request whose reply is JSON, and decodes its biz_data into result.
func (s site) call(ctx context.Context, path string, body, result any) *failure {
	ctx, cancel := context.WithTimeout(ctx, min(s.idle, 30*time.Second))
	defer cancel()
	response, failed := s.send(ctx, path, body, "")
	if failed != nil {
		return failed
	}
	defer response.Body.Close()
	data, failed := readJSON(response)
	if failed == nil && result != nil && json.Unmarshal(data, result) != nil {
		return &failure{kind: refused, message: path + " answered in an unknown form; the site may have changed"}
	}
	return failed
}

// readJSON returns a reply's biz_data. Most errors come with the status 200.
func readJSON(response *http.Response) (json.RawMessage, *failure) {
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	var reply struct {
		Code *int
		Msg  string
		Data struct {
			Code int             `json:"biz_code"`
			Msg  string          `json:"biz_msg"`
			Data json.RawMessage `json:"biz_data"`
		}
	}
	_ = json.Unmarshal(body, &reply) // what is not the envelope has no code
	status := response.StatusCode
	fail := func(k kind) (json.RawMessage, *failure) {
		return nil, &failure{kind: k, message: fmt.Sprint("HTTP ", status, " ", reply.Msg)}
	}
	switch {
	case response.Header.Get("X-Amzn-Waf-Action") != "":
		return fail(challenged)
	case reply.Code != nil && (*reply.Code != 0 || reply.Data.Code != 0) && status != http.StatusTooManyRequests && status < 500:
		code := cmp.Or(*reply.Code, reply.Data.Code)
		f := &failure{kind: kindOfCode(code), code: strconv.Itoa(code)}
		f.message = cmp.Or(reply.Data.Msg, reply.Msg, "code "+f.code)
		var mute struct {
			Until float64 `json:"mute_until"`
		}
		if json.Unmarshal(reply.Data.Data, &mute) == nil && mute.Until > 0 && mute.Until < 1e11 {
			f.until = time.UnixMilli(int64(mute.Until * 1000))
		}
		return nil, f
	case status == http.StatusTooManyRequests:
		return fail(rateLimited)
	case status == http.StatusUnauthorized:
		return fail(auth)
	case status >= 500 || err != nil:
		return fail(fault)
	case status == http.StatusForbidden, status != http.StatusNotFound && strings.HasPrefix(http.DetectContentType(body), "text/html"):
		return fail(challenged)
	case status != http.StatusOK || reply.Code == nil:
		return fail(refused)
	}
	return reply.Data.Data, nil
}

func (s site) createChat(ctx context.Context) (string, *failure) {
	var created struct {
		ID   string              // the older form
		Chat struct{ ID string } `json:"chat_session"`
	}
	failed := s.call(ctx, "/chat_session/create", struct{}{}, &created)
	id := cmp.Or(created.Chat.ID, created.ID)
	if failed == nil && id == "" {
		failed = &failure{kind: refused, message: "the new conversation has no id; the site may have changed"}
	}
	return id, failed
}

func (s site) prove(ctx context.Context) (string, *failure) {
	var issued struct{ Challenge pow.Puzzle }
	if failed := s.call(ctx, "/chat/create_pow_challenge", map[string]string{"target_path": apiRoot + completionPath}, &issued); failed != nil {
		return "", failed
	}
	proof, err := issued.Challenge.Prove(ctx)
	if err != nil {
		return "", &failure{kind: badProof, message: err.Error()}
	}
	return proof, nil
}

func (s site) stop(ctx context.Context, m place) *failure {
	return s.call(ctx, "/chat/stop_stream", map[string]any{"chat_session_id": m.Chat, "message_id": m.Message}, nil)
}

var errSilent = errors.New("silent")

// complete sends a message, and follows its reply into the stream.
func (s site) complete(ctx context.Context, message completion, into *stream) *failure {
	proof, failed := s.prove(ctx)
	if failed != nil {
		return failed
	}
	// A reply can only be stopped by its id, so hanging up waits a little for that.
	wanted := ctx
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(wanted, func() {
		select {
		case <-into.named:
		case <-ctx.Done():
		case <-time.After(stopWait):
		}
		cancel(nil)
	})()
	idle := &watched{timer: time.AfterFunc(s.idle, func() { cancel(errSilent) }), timeout: s.idle}
	defer idle.timer.Stop()
	into.settled = idle.expire

	response, failed := s.send(ctx, completionPath, message, proof)
	if failed == nil {
		defer response.Body.Close()
		idle.ReadCloser, response.Body = response.Body, idle
		failed = readReply(response, into)
	}
	if failed != nil && (failed.kind == truncated || failed.kind == unreachable) && errors.Is(context.Cause(ctx), errSilent) {
		return &failure{kind: silent, message: fmt.Sprintf("nothing came for %s", s.idle)}
	}
	return failed
}

func readReply(response *http.Response, into *stream) *failure {
	body := bufio.NewReader(response.Body)
	first, _ := body.Peek(1) // a failure to read comes again
	if response.StatusCode == http.StatusOK && string(first) != "{" && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return into.read(body)
	}
	response.Body = io.NopCloser(body)
	_, failed := readJSON(response)
	return cmp.Or(failed, &failure{kind: refused, message: "it sent no stream; the site may have changed"})
}

// watched restarts a timer at every read, until expire gives it one last run.
type watched struct {
	io.ReadCloser
	timer    *time.Timer
	timeout  time.Duration
	expiring bool
}

func (w *watched) Read(p []byte) (int, error) {
	if !w.expiring {
		w.timer.Reset(w.timeout)
	}
	return w.ReadCloser.Read(p)
}

func (w *watched) expire() {
	if !w.expiring {
		w.expiring = true
		w.timer.Reset(grace)
	}
}
