package e2e

import (
	"fmt"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestStepBudgetCountsSubagentsAndRetries(t *testing.T) {
	s := newStack(t).configure(quickRetries + "[budget]\nmax_steps = 12\n").up()
	n := 0
	s.model.answer(func(r request) reply {
		switch n++; {
		case n%5 == 1:
			return reply{raw: refuse(500, "oops")}
		case r.texts("user")[0] == "go":
			return reply{calls: []call{{"task", `{"prompt":"a"}`}, {"task", `{"prompt":"b"}`}, {"task", `{"prompt":"c"}`}}}
		}
		return runs(fmt.Sprint("echo ", n))
	})
	id := s.session(event.Full)
	s.say(id, "go")
	var after int64
	for _, want := range []int{12, 24} { // going on grants the budget again
		e, paused := await[event.SessionPaused](s, id, after)
		wantEqual(t, "reason", paused.Reason, "max_steps")
		eventually(t, "the granted requests are logged", func() bool { return len(s.events("--type", "model.*")) >= want })
		wantEqual(t, "requests", len(s.model.requests()), want)
		after = e.Seq
		do(s, api.ResumeSession, api.ResumeRequest{Session: id})
	}
}

func TestTimeBudgetPausesASlowModel(t *testing.T) {
	s := newStack(t)
	s.model.answer(func(request) reply { return reply{gate: make(chan struct{})} })
	r := s.muyu("run", "--max-seconds", "1", "go")
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "paused, because the turn reached its max_seconds")
	s.model.play()
	wantEqual(t, "answer", s.ok("run", "--continue", "--max-seconds", "600"), "done\n")
}

func TestRepeatingModelIsPaused(t *testing.T) {
	s := newStack(t)
	s.model.answer(func(request) reply { return runs("echo x >> count") })
	wantText(t, s.muyu("run", "--mode", "full", "go").stderr, "paused, because the model keeps making the same calls")
	wantEqual(t, "count", s.read("count"), "x\nx\nx\nx\nx\n")
}

// priced makes the stand-in a model that takes images, has a context of 130 tokens, and costs a dollar a reply.
func priced(s *stack) *stack {
	s.env = append(s.env, "MUYU_BASE_URL=", "MUYU_API_KEY=", "MUYU_MODEL=", "WORK_KEY="+modelKey)
	return s.configure(fmt.Sprintf(`model = "work/roomy"
[providers.work]
base_url = %q
key_env = "WORK_KEY"
prices = { input = 0, output = 100000 }
models.roomy.images = true
models.tight.context = 130
`, s.model.URL))
}

func TestMoneyBudgetCountsSubagents(t *testing.T) {
	s := priced(newStack(t))
	s.model.answer(func(r request) reply {
		if r.texts("user")[0] == "go" {
			return calls("task", `{"prompt":"a"}`)
		}
		return runs(fmt.Sprint("echo ", len(r.Messages)))
	})
	wantText(t, s.muyu("run", "--mode", "full", "--max-usd", "3.5", "go").stderr, "reached its max_usd")
	wantEqual(t, "requests", len(s.model.requests()), 4)
}

func TestPausedRunLetsItsCommandFinish(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("until [ -e go ]; do sleep 0.05; done; sleep 0.5; echo whole > out"))
	run := s.start("run", "--mode", "full", "--max-seconds", "5", "go")
	eventually(t, "the turn is paused", func() bool { return len(all[event.SessionPaused](s)) > 0 })
	s.write("go", "")
	wantText(t, run.wait().stderr, "reached its max_seconds")
	wantEqual(t, "out", s.read("out"), "whole\n")
}

func TestSubagentGoesOnAfterItsRunWasPaused(t *testing.T) {
	for name, prepare := range map[string]func(*stack) *stack{"on demand": func(s *stack) *stack { return s }, "up": (*stack).up} {
		t.Run(name, func(t *testing.T) {
			s := prepare(newStack(t))
			s.model.answer(func(r request) reply {
				switch results, root := len(r.texts("tool")), r.texts("user")[0] == "go"; {
				case root && results == 0:
					return calls("task", `{"prompt":"a"}`)
				case !root && results < 2:
					return runs(fmt.Sprint("echo ", results, " $WHO >> count"))
				}
				return says("done")
			})
			s.env = append(s.env, "WHO=first")
			wantText(t, s.fails("run", "--mode", "full", "--max-steps", "2", "go"), "reached its max_steps")
			s.env = append(s.env, "WHO=second")
			s.ok("run", "--continue", "--max-steps", "9")
			wantEqual(t, "count", s.read("count"), "0 first\n1 second\n")
		})
	}
}
