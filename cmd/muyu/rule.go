package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type ruleCommands struct {
	List   ruleListCommand   `cmd:"" default:"withargs" help:"List the rules. This is the default."`
	Add    ruleAddCommand    `cmd:"" help:"Send a prompt when an event or a line of a job's output matches."`
	Test   ruleTestCommand   `cmd:"" help:"Show what a rule would have matched in the past log."`
	Show   ruleShowCommand   `cmd:"" help:"Show a rule and its past runs."`
	Pause  rulePauseCommand  `cmd:"" help:"Pause a rule."`
	Resume ruleResumeCommand `cmd:"" help:"Resume a rule, with all its runs again."`
	Remove ruleRemoveCommand `cmd:"" help:"Remove a rule."`
}

// triggerFlags say what a rule watches.
type triggerFlags struct {
	On       string `placeholder:"TYPES" help:"Watch these events, such as turn.finished or 'job.*'. Without it, watch the output of jobs."`
	Match    string `placeholder:"REGEX" help:"What the event's JSON, or the line of output, must match."`
	Cwd      string `placeholder:"PATH" help:"Watch and work in this folder instead of the current one."`
	From     string `placeholder:"ID" help:"Watch only this session."`
	Anywhere bool   `help:"Watch the sessions of every folder."`
	Debounce int    `placeholder:"SECONDS" help:"Gather matches for this long before sending. The default is 5."`
}

func (f triggerFlags) rule() (event.Rule, error) {
	cwd, err := localFolder(f.Cwd)
	return event.Rule{On: f.On, Match: f.Match, From: f.From, Anywhere: f.Anywhere, Debounce: f.Debounce, Task: event.Task{Cwd: cwd}}, err
}

type ruleAddCommand struct {
	Name    string       `arg:""`
	Prompt  []string     `arg:"" help:"What to tell the model. The matches follow it, as data."`
	Trigger triggerFlags `embed:""`
	To      string       `placeholder:"ID" help:"Send to this session instead of starting one."`
	MaxRuns int          `placeholder:"N" help:"Wait to be resumed after this many runs. The default is 20."`
	Terms   taskFlags    `embed:""`
}

func (a ruleAddCommand) Run(ctx context.Context, cfg config.Config) error {
	spec, err := a.Trigger.rule()
	if err != nil {
		return err
	}
	spec.To, spec.MaxRuns, spec.Task = a.To, a.MaxRuns, a.Terms.task(a.Prompt, spec.Cwd)
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if _, err := api.SetRule.Call(ctx, c.Conn, api.RuleRequest{Name: a.Name, Replace: a.Terms.Replace, Rule: spec}); err != nil {
			return err
		}
		return c.showRule(ctx, a.Name)
	})
}

type ruleListCommand listFlags

func (l ruleListCommand) Run(ctx context.Context, cfg config.Config) error {
	return printList(ctx, cfg, listFlags(l), "rule", api.ListRules, func(list api.RuleList) (rows [][]string, firing bool) {
		rows = [][]string{{"NAME", "WHEN", "STATE", "LAST", "SENDS"}}
		for _, r := range list.Rules {
			rows = append(rows, []string{r.Name, terminal.Line(ruleTrigger(r), 60), ruleState(r), lastOutcome(r.Runs), terminal.Line(r.Prompt, 60)})
		}
		return rows, list.Firing
	})
}

type ruleTestCommand struct {
	Name    string       `arg:"" optional:"" help:"A rule that exists. Or describe one with the flags."`
	Trigger triggerFlags `embed:""`
	JSON    bool         `help:"Print JSON."`
}

func (t ruleTestCommand) Run(ctx context.Context, cfg config.Config) error {
	if t.Name != "" && t.Trigger != (triggerFlags{}) {
		return errors.New("give a rule's name or the flags that describe one, not both")
	}
	spec, err := t.Trigger.rule()
	if err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if t.Name != "" {
			r, _, err := c.findRule(ctx, t.Name)
			if spec = r.Rule; err != nil {
				return err
			}
		}
		trial, err := api.TestRule.Call(ctx, c.Conn, spec)
		switch {
		case err != nil:
			return err
		case t.JSON:
			return printJSON(trial)
		}
		for _, m := range trial.Last {
			fmt.Println(m.Time.Local().Format(time.DateTime), terminal.Line(m.Session+" "+m.Job+" "+m.Text, 300))
		}
		fmt.Printf("Matches: %d. Runs: at most %d.\n", trial.Matches, trial.Runs)
		return nil
	})
}

type (
	ruleShowCommand   named
	rulePauseCommand  named
	ruleResumeCommand named
	ruleRemoveCommand named
)

func (n ruleShowCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error { return c.showRule(ctx, n.Name) })
}

func (n rulePauseCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.PauseRule, api.PauseRequest{Name: n.Name, Paused: true})
}

func (n ruleResumeCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.PauseRule, api.PauseRequest{Name: n.Name})
}

func (n ruleRemoveCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.RemoveRule, api.NameRef(n))
}

func (c *client) findRule(ctx context.Context, name string) (r api.Rule, firing bool, err error) {
	list, err := api.ListRules.Call(ctx, c.Conn, api.None{})
	i := slices.IndexFunc(list.Rules, func(r api.Rule) bool { return r.Name == name })
	if i < 0 {
		return r, false, cmp.Or(err, fmt.Errorf("there is no rule %q; see `muyu rule`", name))
	}
	return list.Rules[i], list.Firing, nil
}

func (c *client) showRule(ctx context.Context, name string) error {
	r, firing, err := c.findRule(ctx, name)
	if err != nil {
		return err
	}
	defer noteDormant(firing)
	watched := cmp.Or(r.From, r.Cwd)
	if r.Anywhere {
		watched = "every folder"
	}
	fmt.Print(terminal.Text(fmt.Sprintf("When:  %s\nIn:    %s\nSends: %s\nTo:    %s, after %d s\nState: %s\n",
		ruleTrigger(r), watched, r.Prompt, cmp.Or(r.To, "a new session in "+r.Cwd), r.Debounce, ruleState(r))))
	return printRuns(r.Runs)
}

func ruleTrigger(r api.Rule) string {
	return strings.TrimSuffix(cmp.Or(r.On, "job output")+" ~ "+r.Match, " ~ ")
}

func ruleState(r api.Rule) string {
	switch {
	case r.Paused:
		return "paused"
	case r.Left <= 0:
		return "out of runs; resume it"
	}
	return fmt.Sprintf("%d of %d runs left", r.Left, r.MaxRuns)
}
