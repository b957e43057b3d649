package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const maxTodos = 100

// ownTool is a tool whose only effect is on the log, so the state machine is its worker.
type ownTool struct {
	spec    event.ToolSpec
	perform func(*State, *Actions, *call)
}

var ownTools = sync.OnceValue(func() map[string]ownTool {
	return map[string]ownTool{
		"todo":     own("todo", (*State).todo),
		"ask_user": own("ask_user", (*State).askUser),
		"task":     own("task", (*State).task),
	}
})

func own[A any](name string, perform func(*State, *Actions, *call, A) error) ownTool {
	spec, parse := tool.Describe[A](name, wording("tool "+name), event.Read)
	return ownTool{spec, func(s *State, a *Actions, c *call) {
		args, err := parse(c.args())
		if err == nil {
			err = perform(s, a, c, args)
		}
		if err != nil {
			a.add(s.result(c, event.Failed, "bad_arguments", err.Error()))
		}
	}}
}

// Tools lists the tools that need no worker.
func Tools() (specs []event.ToolSpec) {
	for _, t := range ownTools() {
		specs = append(specs, t.spec)
	}
	return specs
}

type todoArgs struct {
	Items []event.Todo `json:"items"`
}

func (s *State) todo(a *Actions, c *call, args todoArgs) error {
	if len(args.Items) > maxTodos {
		return fmt.Errorf("todo: the list may have at most %d items", maxTodos)
	}
	p := event.TodoUpdated{Total: len(args.Items)}
	for i, item := range args.Items {
		if strings.TrimSpace(item.Text) == "" || !slices.Contains(item.Status.Values(), string(item.Status)) {
			return fmt.Errorf(`todo: item %d needs "text", and a "status" of pending, doing or done`, i+1)
		}
		if item.Status == "done" {
			p.Done++
		}
	}
	p.Body.Items = args.Items
	a.add(event.New(c.Call+".todo", s.ID, p), s.result(c, event.OK, "", wording("todo_saved", p.Done, p.Total)))
	return nil
}

type questionArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
}

// askUser is an approval whose note is the answer, and so lasts as long as one.
func (s *State) askUser(a *Actions, c *call, _ questionArgs) error {
	if c.answer == nil {
		a.add(s.approvalFor(c, question, nil))
	} else {
		a.add(s.result(c, event.OK, "", c.answer.Body.Note))
	}
	return nil
}
