package chat

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

type object = map[string]any

func sendJSON(w http.ResponseWriter, status int, body any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, err := w.Write(event.JSON(body))
	return err
}

// Response answers one request. A stream begins with its first word, so that a failure before that has its status.
type Response struct {
	w        http.ResponseWriter
	req      *Request
	id       string
	model    string
	created  int64
	opening  []byte // of every chunk, once the stream has begun
	spoke    bool   // some content has been sent
	newReply bool   // the next content is that of a further attempt
}

// Respond starts a response from the named model.
func Respond(w http.ResponseWriter, req *Request, model string) *Response {
	return &Response{w: w, req: req, id: "chatcmpl-" + event.NewID(), model: model, created: time.Now().Unix()}
}

// Sink takes one attempt's words.
func (r *Response) Sink() provider.Sink {
	if !r.req.Stream {
		return provider.Sink{Text: io.Discard, Reasoning: io.Discard}
	}
	r.newReply = r.spoke
	return provider.Sink{Text: field{r, "content"}, Reasoning: field{r, "reasoning_content"}}
}

type field struct {
	*Response
	name string
}

func (f field) Write(p []byte) (int, error) {
	text := string(p)
	if f.name == "content" {
		if f.newReply {
			text = "\n\n" + text
		}
		f.spoke, f.newReply = true, false
	}
	return len(p), f.delta(object{f.name: text}, nil)
}

func (r *Response) delta(delta object, finish any) error {
	if r.opening == nil {
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.opening = fmt.Appendf(nil, `data: {"id":%q,"object":"chat.completion.chunk","created":%d,"model":%s`, r.id, r.created, event.JSON(r.model))
		delta["role"] = "assistant"
	}
	return r.send(`%s,"choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`, r.opening, event.JSON(delta), event.JSON(finish))
}

func (r *Response) send(format string, args ...any) error {
	if _, err := fmt.Fprintf(r.w, format+"\n\n", args...); err != nil {
		return err
	}
	return http.NewResponseController(r.w).Flush()
}

// Fail ends the response. A stream that has begun ends with no finish reason.
func (r *Response) Fail(e *Error) error {
	if r.opening == nil {
		return e.Send(r.w)
	}
	return r.send("data: %s", event.JSON(e.Body()))
}

// Finish ends the response with a reply, whose words a stream has had by now. Calls are sent only whole.
func (r *Response) Finish(reply event.Reply, u event.Usage, reason string) error {
	usage := object{
		"prompt_tokens": u.Prompt, "completion_tokens": u.Completion, "total_tokens": u.Prompt + u.Completion,
		"prompt_tokens_details": object{"cached_tokens": u.Cached}, "completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
	message := object{}
	if reply.Details != nil {
		message["reasoning_details"] = reply.Details
	}
	if reply.Calls != nil {
		message["tool_calls"], reason = r.calls(reply.Calls), "tool_calls"
	}
	if r.req.Stream {
		return r.finishStream(message, usage, reason)
	}
	message["role"], message["content"] = "assistant", reply.Text
	if reply.Text == "" && reply.Calls != nil {
		message["content"] = nil
	}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	return sendJSON(r.w, http.StatusOK, object{
		"id": r.id, "object": "chat.completion", "created": r.created, "model": r.model, "usage": usage,
		"choices": []object{{"index": 0, "message": message, "finish_reason": reason}},
	})
}

func (r *Response) calls(calls []event.ModelCall) (list []object) {
	for i, c := range calls {
		call := object{"id": c.ID, "type": "function", "function": object{"name": c.Tool, "arguments": c.Arguments}}
		if r.req.Stream {
			call["index"] = i
		}
		if c.Extra != nil {
			call["extra_content"] = c.Extra
		}
		list = append(list, call)
	}
	return list
}

func (r *Response) finishStream(rest, usage object, reason string) error {
	var err error
	if len(rest) > 0 {
		err = r.delta(rest, nil)
	}
	if err == nil {
		err = r.delta(object{}, reason)
	}
	if err == nil && r.req.StreamOptions.IncludeUsage {
		err = r.send(`%s,"choices":[],"usage":%s}`, r.opening, event.JSON(usage))
	}
	if err != nil {
		return err
	}
	return r.send("data: [DONE]")
}
