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
