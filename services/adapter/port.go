package adapter

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/services/adapter/chat"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/httpd"
)

// port offers every model to other programs, as OpenAI's API does.
type port struct{ models func() *catalog }

func (p port) mount(server *httpd.Server) {
	server.Failure = func(status int, e *api.Error) any {
		return (&chat.Error{Status: status, Code: string(e.Code), Message: e.Message}).Body()
	}
	server.Route(http.MethodGet, "/v1/models", api.Read, p.list)
	server.Route(http.MethodGet, "/v1/models/*", api.Read, p.retrieve)
	server.Route(http.MethodPost, "/v1/chat/completions", api.Owner, p.complete)
}

type portModel struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
	Context int    `json:"context_length,omitempty"`
}

func onPort(info api.ModelInfo) portModel {
	return portModel{ID: info.Model, Object: "model", OwnedBy: info.Provider, Context: info.Context}
}

// list leaves out the models that cannot work, since a client could not tell them from the others.
func (p port) list(c echo.Context) error {
	usable := []portModel{}
	models := p.models()
	entries, _ := models.entries()
	for _, e := range entries {
		if info := models.info(e); info.Problem == "" {
			usable = append(usable, onPort(info))
		}
	}
	return c.JSON(http.StatusOK, map[string]any{"object": "list", "data": usable})
}

func (p port) find(name string) (model, *chat.Error) {
	models := p.models()
	e := models.find(name)
	if e.source == nil {
		return model{}, &chat.Error{Status: http.StatusNotFound, Code: "model_not_found", Param: "model", Message: models.notFound(e.name).Error()}
	}
	return models.ready(e), nil
}

func (p port) retrieve(c echo.Context) error {
	m, failure := p.find(strings.TrimPrefix(c.Request().URL.Path, "/v1/models/"))
	if failure != nil {
		return failure.Send(c.Response())
	}
	return c.JSON(http.StatusOK, onPort(m.info()))
}

func (p port) complete(c echo.Context) error {
	req, failure := chat.Read(c.Response(), c.Request())
	if failure != nil {
		return failure.Send(c.Response())
	}
	m, failure := p.find(req.Model)
	if failure != nil {
		return failure.Send(c.Response())
	}
	d, failure := dialogueOf(req, m)
	if failure != nil {
		return failure.Send(c.Response())
	}
	response := chat.Respond(c.Response(), req, m.name)
	switch r := p.ask(c.Request().Context(), req, m, d, response); r.Outcome {
	case provider.OK, provider.Empty:
		return response.Finish(r.Reply, r.Usage, "stop")
	case provider.Length:
		r.Reply.Calls = nil
		return response.Finish(r.Reply, r.Usage, "length")
	case provider.Filtered:
		return response.Finish(event.Reply{}, r.Usage, "content_filter")
	default:
		if c.Request().Context().Err() != nil { // or the client has left, and reads no answer
			return response.Fail(&chat.Error{Status: http.StatusServiceUnavailable, Code: string(api.Unavailable), Message: "the adapter is stopping"})
		}
		e := m.explain(r)
		return response.Fail(chat.Failed(r, e.message, e.retry != asFault))
	}
}

func dialogueOf(req *chat.Request, m model) (*dialogue, *chat.Error) {
	f := m.form()
	f.images = f.images || m.Images == nil // the client may know better than the settings
	var tools []byte
	if len(req.Tools) > 0 && (!f.text || req.ToolChoice.Mode != "none") {
		tools = provider.Encode(nil, req.Tools)
	}
	d, err := newDialogue(f, tools)
	if err != nil {
		return nil, chat.Invalid("tools", "tools: %v", err)
	}
	d.messages = provider.NewMessages(req.Size + req.Size/8)
	for i, message := range req.Messages {
		if err := d.add(message); err != nil {
			return nil, chat.Invalid("messages", "messages[%d]: %v", i, err)
		}
	}
	return d, nil
}

// ask has the model correct its own slips. Other faults are left to the client, which has retries of its own.
func (p port) ask(ctx context.Context, req *chat.Request, m model, d *dialogue, response *chat.Response) provider.Result {
	m.Effort, m.MaxTokens = cmp.Or(req.Effort, m.Effort), cmp.Or(req.MaxTokens, m.MaxTokens)
	var note string
	if d.text {
		note = req.Check(nil)
	}
	var used event.Usage
	for corrections := 0; ; corrections++ {
		if note != "" {
			_ = d.add(provider.UserMessage(note)) // it is well formed
		}
		a := d.attempt(m)
		a.Options = req.Options(!d.text && len(req.Tools) > 0)
		r := a.run(ctx, response.Sink())
		used = event.Usage{
			Prompt: used.Prompt + r.Usage.Prompt, Cached: used.Cached + r.Usage.Cached,
			Completion: used.Completion + r.Usage.Completion, Reasoning: used.Reasoning + r.Usage.Reasoning,
		}
		if broken := req.Check(r.Reply.Calls); d.text && r.Outcome == provider.OK && broken != "" {
			r.Outcome, r.Detail = provider.Malformed, broken
		}
		// A limit on length is the client's own choice.
		if note = correction(r); note == "" || r.Outcome == provider.Length || corrections >= min(slipRetries, p.models().cfg.Adapter.Retries) {
			r.Usage = used
			return r
		}
	}
}
