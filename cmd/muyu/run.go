package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/cmd/muyu/turn"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type runCommand struct {
	Prompt       []string   `arg:"" optional:"" help:"The task. Piped input is added to it. With none, --continue and --session go on where the session stopped."`
	Image        []string   `type:"existingfile" sep:"none" placeholder:"FILE" help:"Attach an image."`
	Mode         event.Mode `placeholder:"M" help:"plan, ask, auto or full."`
	Preset       string     `placeholder:"NAME" help:"Set a new session up from this preset."`
	Model        string     `placeholder:"NAME" help:"The session's model from now on."`
	ToolProtocol string     `placeholder:"native|text" help:"How the model calls tools. Use text for one that has no tool calling."`
	Runner       string     `placeholder:"NAME" help:"Work on this named runner's host."`
	Cwd          string     `placeholder:"PATH" help:"Work in this folder instead of the current one."`
	Continue     bool       `short:"c" xor:"session" help:"Use this folder's latest session."`
	Session      string     `placeholder:"ID" xor:"session" help:"Use this session."`
	ApprovePlan  bool       `help:"Approve the session's plan and carry it out."`
	MaxSteps     int        `placeholder:"N" help:"Pause after this many requests to the model."`
	MaxSeconds   int        `placeholder:"N" help:"Pause after this long."`
	MaxUSD       float64    `name:"max-usd" placeholder:"N" help:"Pause once the turn has cost this much."`
	JSON         bool       `help:"Print the session's events as JSON lines."`
}

func (r runCommand) budget() event.Budget {
	return event.Budget{Steps: r.MaxSteps, Seconds: r.MaxSeconds, USD: r.MaxUSD}
}

func (r runCommand) isNew() bool { return !r.Continue && r.Session == "" }

// Run exits with 0 only for a finished turn.
func (r runCommand) Run(ctx context.Context, cfg config.Config) error {
	if r.Mode != "" {
		if err := r.Mode.Check(); err != nil {
			return err
		}
	}
	if r.Session != "" && r.Cwd+r.Runner != "" {
		return errors.New("a session keeps its folder and its runner; with --session, leave out --cwd and --runner")
	}
	if err := r.budget().Check(); err != nil {
		return err
	}
	text, err := r.text(ctx)
	if err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error { return r.send(ctx, c, text) })
}

func (r runCommand) text(ctx context.Context) (string, error) {
	text := strings.TrimSpace(strings.Join(r.Prompt, " "))
	if stdinIsPiped() {
		piped, err := readStdin(ctx)
		switch {
		case err != nil:
			return "", err
		case text == "":
			text = strings.TrimSpace(piped)
		case strings.TrimSpace(piped) != "":
			text += "\n\n<stdin>\n" + strings.TrimRight(piped, "\r\n") + "\n</stdin>"
		}
	}
	if r.ApprovePlan && text != "" {
		return "", errors.New("--approve-plan takes no message; to change the plan, send the message without it")
	}
	if text == "/compact" && r.isNew() {
		return "", errors.New("/compact needs a session; add --continue or --session")
	}
	if text == "" && (len(r.Image) > 0 || r.isNew()) {
		return "", errors.New(`there is no task; give one, as in: muyu run "fix the failing test"`)
	}
	return text, nil
}

// send queues the text, or resumes the session if there is none, and follows the turn to its end.
func (r runCommand) send(ctx context.Context, c *client, text string) error {
	if _, err := c.checkProvider(ctx); err != nil {
		return err
	}
	images, err := r.images()
	if err != nil {
		return err
	}
	head, err := api.ReadHead.Call(ctx, c.Conn, api.None{})
	if err != nil {
		return err
	}
	t := turn.Turn{Conn: c.Conn, Client: c.name, After: head.Seq, JSON: r.JSON}
	if t.Session, err = r.session(ctx, c); err != nil {
		return err
	}
	c.warnOfSources(ctx)
	terms := api.Attachment{Client: c.name, Budget: r.budget()}
	var sent api.Sent
	switch {
	case r.ApprovePlan:
		sent, err = api.ApprovePlan.Call(ctx, c.Conn, api.PlanRequest{Session: t.Session, Mode: r.Mode, Attachment: terms})
	case text == "":
		_, err = api.ResumeSession.Call(ctx, c.Conn, api.ResumeRequest{Session: t.Session, Attachment: terms})
	case text == "/compact":
		t.Compacting = true
		_, err = api.CompactSession.Call(ctx, c.Conn, api.CompactRequest{Session: t.Session, Attachment: terms})
	default:
		sent, err = api.SendMessage.Insist(ctx, c.Conn, api.SendRequest{Session: t.Session, Message: event.NewID(), Text: text, Images: images, Attachment: terms})
	}
	if r.isNew() && (api.Is(err, api.Invalid) || api.Is(err, api.TooLarge)) {
		// Left behind, the empty session would be the one that --continue and undo take.
		_, _ = api.DeleteSession.Call(ctx, c.Conn, api.SessionRef{Session: t.Session})
	}
	if t.Message = sent.Message; err != nil {
		return err
	}
	return t.Follow(ctx)
}

// images reads the attached files as data URLs.
func (r runCommand) images() (urls []string, err error) {
	for _, path := range r.Image {
		if info, err := os.Stat(path); err == nil && (info.Size() > api.MaxImages || !info.Mode().IsRegular()) {
			return nil, fmt.Errorf("%s is not an image of at most %d MiB", path, api.MaxImages>>20)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		kind := http.DetectContentType(content)
		if !strings.HasPrefix(kind, "image/") {
			return nil, fmt.Errorf("%s is not a PNG, JPEG, GIF or WebP image; to attach text, pipe it in", path)
		}
		urls = append(urls, "data:"+kind+";base64,"+base64.StdEncoding.EncodeToString(content))
	}
	return urls, nil
}

func (r runCommand) session(ctx context.Context, c *client) (id string, err error) {
	if r.Cwd != "" && r.Runner == "" {
		if r.Cwd, err = localFolder(r.Cwd); err != nil {
			return "", err
		}
	}
	c.cwd = cmp.Or(r.Cwd, c.cwd)
	if id = r.Session; r.Continue {
		if id, err = c.latestConversation(ctx); err != nil {
			return "", err
		}
	}
	switch model := (event.Model{Name: r.Model, Protocol: r.ToolProtocol}); {
	case id == "":
		id = event.NewID()
		_, err = api.StartSession.Insist(ctx, c.Conn, api.StartRequest{Session: id, Runner: r.Runner, Cwd: c.cwd, Preset: r.Preset, Mode: r.Mode, Model: model})
	case r.Mode != "" || r.Preset != "" || model != event.Model{}:
		_, err = api.ConfigureSession.Insist(ctx, c.Conn, api.ConfigureRequest{Session: id, Preset: r.Preset, Mode: r.Mode, Model: model})
	}
	return id, err
}

func (c *client) latestConversation(ctx context.Context) (string, error) {
	latest, err := c.latestSessions(ctx, func(s api.Summary) bool { return !s.Manual && !s.Archived })
	if len(latest) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s has no session to continue; leave out --continue", c.cwd))
	}
	return latest[0].Session, nil
}

// warnOfSources names the MCP servers and plugins whose tools the model will miss.
func (c *client) warnOfSources(ctx context.Context) {
	list, _ := api.ListSources.Try(ctx, c.Conn, api.None{}) // the turn does not depend on it
	for _, s := range list.Sources {
		if s.State == api.SourceFailed || s.State == api.SourceStarting {
			why := terminal.Line(cmp.Or(s.Problem, "it is still starting"), 300)
			fmt.Fprintf(os.Stderr, "Warning: the tools of %s are missing (%s); see `muyu servers`.\n", terminal.Line(s.Name, 60), why)
		}
	}
}

// checkProvider refuses to use another provider than the one that this process's environment names.
func (c *client) checkProvider(ctx context.Context) (api.ModelInfo, error) {
	model, err := api.DescribeModel.Call(ctx, c.Conn, api.DescribeRequest{Variables: config.ProviderDigests()})
	if err == nil && len(model.Differ) > 0 {
		err = fmt.Errorf("the running stack was started with another %s; unset that here, or stop Muyu and start it again, or set another MUYU_HOME",
			strings.Join(model.Differ, ", "))
	}
	return model, err
}
