package turn

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const headlessNote = "Nobody can approve calls in this run, because it has no terminal."

// approvals asks the person at the terminal. With none, it refuses, and says so.
type approvals struct {
	conn     *api.Conn
	session  string
	progress *progress
	pending  []api.Approval // the first one is being asked
	typed    chan string    // nil until the first question
	closed   bool           // the terminal gives no more input
}

func (a *approvals) event(ctx context.Context, payload any, mine bool) {
	switch p := payload.(type) {
	case *event.ApprovalRequested:
		if mine {
			a.add(ctx, api.Approval{Call: p.Call, Tool: p.Tool, Args: p.Body.Args, Cwd: p.Body.Cwd, Reason: p.Reason, Rules: p.Body.Rules})
		}
	case *event.ApprovalAnswered:
		a.settle(ctx, p.Call)
	case *event.ToolFinished:
		a.settle(ctx, p.Call)
	}
}

// adoptPending takes over the approvals that a resumed turn was already waiting for.
func (a *approvals) adoptPending(ctx context.Context) {
	list, _ := api.ListApprovals.Insist(ctx, a.conn, api.None{}) // it fails only if ctx ends
	for _, p := range list.Approvals {
		if p.Session == a.session {
			a.add(ctx, p)
		}
	}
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
	if !a.listen() {
		fmt.Fprintf(os.Stderr, "Denied a %s call: it needs approval, and there is no terminal to ask on. --mode full asks for none.\n", p.Tool)
		a.answer(ctx, api.AnswerRequest{Note: headlessNote})
		return
	}
	why := map[string]string{"no_sandbox": ", with no sandbox", "outside_sandbox": ", outside the sandbox"}[p.Reason]
	var b strings.Builder
	fmt.Fprintf(&b, "? Run %s in %s%s?\n", p.Tool, p.Cwd, why)
	var fields map[string]any
	_ = json.Unmarshal(p.Args, &fields) // the adapter lets only objects through
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		fmt.Fprintf(&b, "    %s: %s\n", name, strings.ReplaceAll(fmt.Sprint(fields[name]), "\n", "\n      "))
	}
	b.WriteString("  y = yes, ")
	if len(p.Rules) > 0 {
		fmt.Fprintf(&b, "a = always (%s), ", strings.Join(p.Rules, "; "))
	}
	fmt.Fprint(os.Stderr, terminal.Text(b.String()), "n = no, or type why not: ")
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
	switch line = strings.TrimSpace(line); strings.ToLower(line) {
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
	req.Session, req.Call = a.session, a.pending[0].Call
	if _, err := api.AnswerApproval.Insist(ctx, a.conn, req); err != nil {
		fmt.Fprintln(os.Stderr, terminal.Text(err.Error()))
	}
}
