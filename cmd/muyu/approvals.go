package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/cmd/muyu/turn"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type trustCommands struct {
	Approvals approvalsCommand `cmd:"" help:"List and answer the calls that wait for you."`
	MCP       mcpCommand       `cmd:"" name:"mcp" help:"Offer the supervised shell to an MCP client, on standard input and output."`
}

type approvalsCommand struct {
	JSON bool `help:"Print JSON."`

	List   listApprovals  `cmd:"" default:"1" help:"List the calls that wait, in all sessions. This is the default."`
	Allow  allowCall      `cmd:"" help:"Let a call run, this once."`
	Always alwaysAllow    `cmd:"" help:"Let a call run, and add its rules to its folder."`
	Deny   denyCall       `cmd:"" help:"Refuse a call."`
	Answer answerQuestion `cmd:"" help:"Answer a model's question."`
	Rules  listRules      `cmd:"" help:"List this folder's \"always allow\" rules."`
	Revoke revokeRule     `cmd:"" help:"Withdraw one of this folder's rules."`
}

// report prints a reply for programs, or else text for people.
func (a *approvalsCommand) report(reply any, text string) error {
	if a.JSON {
		return printJSON(reply)
	}
	_, err := fmt.Println(terminal.Text(text))
	return err
}

type listApprovals struct{}

func (listApprovals) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListApprovals.Call(ctx, c.Conn, api.None{})
		if err != nil {
			return err
		}
		if len(list.Approvals) == 0 {
			return parent.report(list, "No call is waiting.")
		}
		var text strings.Builder
		for _, p := range list.Approvals {
			text.WriteString(p.Call + "\n  " + turn.Describe(p) + "\n")
		}
		return parent.report(list, text.String()+"Answer with: muyu approvals allow CALL | always CALL | deny CALL [NOTE] | answer CALL TEXT")
	})
}

// callArgument is required, so that nobody answers a call that arrived after they looked.
type callArgument struct {
	Call string `arg:"" help:"The call's id, as listed."`
}

type (
	allowCall   struct{ callArgument }
	alwaysAllow struct{ callArgument }
	denyCall    struct {
		callArgument
		Note []string `arg:"" optional:"" help:"Why, or what to do instead. The model reads it."`
	}
	answerQuestion struct {
		callArgument
		Text []string `arg:"" help:"Your answer."`
	}
)

func (a allowCall) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return parent.answer(ctx, cfg, api.AnswerRequest{Call: a.Call, Allow: true}, "Allowed.")
}

func (a alwaysAllow) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return parent.answer(ctx, cfg, api.AnswerRequest{Call: a.Call, Allow: true, Always: true}, "Allowed, from now on too. See: muyu approvals rules")
}

func (d denyCall) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return parent.answer(ctx, cfg, api.AnswerRequest{Call: d.Call, Note: strings.TrimSpace(strings.Join(d.Note, " "))}, "Denied.")
}

func (q answerQuestion) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return parent.answer(ctx, cfg, api.AnswerRequest{Call: q.Call, Allow: true, Note: strings.TrimSpace(strings.Join(q.Text, " "))}, "Answered.")
}

func (a *approvalsCommand) answer(ctx context.Context, cfg config.Config, req api.AnswerRequest, outcome string) error {
	var isCall bool
	if req.Session, _, isCall = strings.Cut(req.Call, "."); !isCall || !event.ValidName(req.Session) {
		return fmt.Errorf("%q is not a call's id; `muyu approvals` lists them", req.Call)
	}
	alone := !supervisor.Running(cfg.Home)
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if req.Allow && req.Note != "" { // words such as "no" must not let a command run
			list, err := api.ListApprovals.Call(ctx, c.Conn, api.None{})
			if err != nil {
				return err
			}
			if slices.ContainsFunc(list.Approvals, func(p api.Approval) bool { return p.Call == req.Call && p.Reason != "question" }) {
				return fmt.Errorf("%s is not a question; allow or deny it", req.Call)
			}
		}
		done, err := api.AnswerApproval.Call(ctx, c.Conn, req)
		if err != nil {
			return err
		}
		// If the stack was started for this command, leaving would cut short the work that it let go on.
		for alone {
			working, waiting, err := c.sessionsUnder(ctx, "")
			if err == nil && working {
				err = api.Sleep(ctx, 100*time.Millisecond)
			} else if waiting {
				outcome += " Something else is waiting for you."
			}
			if alone = working; err != nil {
				return err
			}
		}
		return a.report(done, outcome)
	})
}

// sessionsUnder reports whether any session or subagent is at work, and whether any waits for an answer.
func (c *client) sessionsUnder(ctx context.Context, parent string) (working, waiting bool, err error) {
	list, err := api.ListSessions.Call(ctx, c.Conn, api.ListRequest{Parent: parent})
	for _, s := range list.Sessions {
		if waiting = waiting || s.Status == api.NeedsYou; s.Status != api.Running && s.Status != api.NeedsYou {
			continue
		}
		childWorks, childWaits, err := c.sessionsUnder(ctx, s.Session)
		if err != nil {
			return false, false, err
		}
		working, waiting = working || childWorks || s.Status == api.Running && !childWaits, waiting || childWaits
	}
	return working, waiting, err
}

type listRules struct{}

func (listRules) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListPermissions.Call(ctx, c.Conn, api.FolderRef{Cwd: c.cwd})
		if err != nil {
			return err
		}
		if len(list.Rules) == 0 {
			return parent.report(list, c.cwd+" has no rules.")
		}
		var lines []string
		for i, rule := range list.Rules {
			lines = append(lines, fmt.Sprintf("%d  %s", i+1, strings.ReplaceAll(rule, "\n", "\n    | ")))
		}
		return parent.report(list, strings.Join(lines, "\n"))
	})
}

type revokeRule struct {
	Rule string `arg:"" help:"The rule's number in the list, or its text."`
}

func (r revokeRule) Run(ctx context.Context, cfg config.Config, parent *approvalsCommand) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		req := api.RevokeRequest{Cwd: c.cwd, Rule: r.Rule}
		if n, err := strconv.Atoi(r.Rule); err == nil {
			list, err := api.ListPermissions.Call(ctx, c.Conn, api.FolderRef{Cwd: c.cwd})
			if err != nil {
				return err
			}
			if n < 1 || n > len(list.Rules) {
				return fmt.Errorf("this folder has no rule %d; `muyu approvals rules` lists them", n)
			}
			req.Rule = list.Rules[n-1]
		}
		if _, err := api.RevokePermission.Call(ctx, c.Conn, req); err != nil {
			return err
		}
		return parent.report(req, "Revoked "+req.Rule)
	})
}
