package turn

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const headlessNote = "Nobody can answer or approve anything in this run, because it has no terminal."

// approvals asks the person at the terminal. With none, it refuses, and says so.
type approvals struct {
	conn     *api.Conn
	progress *progress
	pending  []api.Approval // the first one is being asked
	typed    chan string    // nil until the first question
	closed   bool           // the terminal gives no more input
}

func (a *approvals) event(ctx context.Context, session string, payload any, mine bool) {
	switch p := payload.(type) {
	case *event.ApprovalRequested:
		if mine {
			a.add(ctx, approvalOf(session, p))
		}
	case *event.ApprovalAnswered:
		a.settle(ctx, p.Call)
	case *event.ToolFinished:
		a.settle(ctx, p.Call)
	}
}

func approvalOf(session string, p *event.ApprovalRequested) api.Approval {
	return api.Approval{Session: session, Call: p.Call, Tool: p.Tool, Args: p.Body.Args, Cwd: p.Body.Cwd, Reason: p.Reason, Note: p.Body.Note, Rules: p.Body.Rules}
}

func (a *approvals) index(call string) int {
	return slices.IndexFunc(a.pending, func(p api.Approval) bool { return p.Call == call })
}

func (a *approvals) add(ctx context.Context, p api.Approval) {
	if a.index(p.Call) < 0 {
		if a.pending = append(a.pending, p); len(a.pending) == 1 {
			a.ask(ctx)
		}
	}
}

func (a *approvals) settle(ctx context.Context, call string) {
	if i := a.index(call); i >= 0 {
		if a.pending = slices.Delete(a.pending, i, i+1); i == 0 && len(a.pending) > 0 {
			a.ask(ctx)
		}
	}
}

func (a *approvals) ask(ctx context.Context) {
	p := a.pending[0]
	a.progress.endLine()
	if listening := a.listen(); p.Reason == "question" {
		a.askQuestion(ctx, listening)
		return
	} else if !listening {
		fmt.Fprintf(os.Stderr, "Denied a %s call: it needs approval, and there is no terminal to ask on. --mode full asks for none.\n", p.Tool)
		a.answer(ctx, api.AnswerRequest{Note: headlessNote})
		return
	}
	always := ""
	if len(p.Rules) > 0 {
		always = "a = always, "
	}
	fmt.Fprintf(os.Stderr, "? Run %s  y = yes, %sn = no, or type why not: ", terminal.Text(Describe(p)), always)
}

type question struct {
	Question string
	Options  []string
}

func (a *approvals) question() (q question) {
	_ = json.Unmarshal(a.pending[0].Args, &q) // the agent has checked it
	return q
}

func (a *approvals) askQuestion(ctx context.Context, listening bool) {
	q := a.question()
	text := "? " + q.Question + "\n"
	for i, option := range q.Options {
		text += fmt.Sprintf("  %d. %s\n", i+1, option)
	}
	if fmt.Fprint(os.Stderr, terminal.Text(text)); listening {
		fmt.Fprint(os.Stderr, "  Your answer: ")
		return
	}
	fmt.Fprintln(os.Stderr, "Left unanswered: there is no terminal to ask on.")
	a.answer(ctx, api.AnswerRequest{Note: headlessNote})
}

// listen reports whether there is a terminal to read. Standard input may be a pipe.
func (a *approvals) listen() bool {
	if a.typed != nil || a.closed || !term.IsTerminal(int(os.Stderr.Fd())) {
		return a.typed != nil
	}
	name := "/dev/tty"
	if runtime.GOOS == "windows" {
		name = "CONIN$"
	}
	keyboard, err := os.Open(name)
	if err != nil {
		return false
	}
	typed := make(chan string)
	a.typed = typed
	go func() { // a read cannot be cancelled, so this ends with the process
		for lines := bufio.NewScanner(keyboard); lines.Scan(); {
			typed <- lines.Text()
		}
		close(typed)
	}()
	return true
}

func (a *approvals) answerTyped(ctx context.Context, line string, open bool) {
	if !open {
		a.typed, a.closed = nil, true
	}
	if len(a.pending) == 0 {
		return
	}
	if line = strings.TrimSpace(line); line != "" && a.pending[0].Reason == "question" {
		if n, _ := strconv.Atoi(line); n >= 1 && n <= len(a.question().Options) {
			line = a.question().Options[n-1]
		}
		a.answer(ctx, api.AnswerRequest{Allow: true, Note: line})
		return
	}
	switch strings.ToLower(line) {
	case "":
		a.ask(ctx)
	case "y", "yes":
		a.answer(ctx, api.AnswerRequest{Allow: true})
	case "a", "always":
		a.answer(ctx, api.AnswerRequest{Allow: true, Always: len(a.pending[0].Rules) > 0})
	case "n", "no":
		a.answer(ctx, api.AnswerRequest{})
	default:
		a.answer(ctx, api.AnswerRequest{Note: line})
	}
}

func (a *approvals) answer(ctx context.Context, req api.AnswerRequest) {
	req.Session, req.Call = a.pending[0].Session, a.pending[0].Call
	if _, err := api.AnswerApproval.Insist(ctx, a.conn, req); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, terminal.Text(err.Error()))
	}
}
