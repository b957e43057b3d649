package agent

import (
	"context"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// An adapter that stays away is asked this many times, each for a few seconds.
const adapterAttempts = 6

func (d *driver) ask(ask session.Ask) task {
	ref, from := api.QuestionRef{Session: d.state.ID, ID: ask.ID}, 0
	if d.sent.thread == ask.Thread {
		from = d.sent.messages
	}
	return func(ctx context.Context) report {
		if ask.WaitMS > 0 && api.Sleep(ctx, time.Duration(ask.WaitMS)*time.Millisecond) != nil || ask.Root != "" && !d.awaitGrant(ctx, ask) {
			return nil
		}
		answer, err := d.question(ctx, ref, ask, from)
		if ctx.Err() != nil && d.ctx.Err() == nil {
			_, _ = api.CancelModel.Try(d.ctx, d.conn, ref) // at worst the reply is made and never read
		}
		if err != nil {
			answer = api.Answer{Failed: &event.ModelFailed{Code: "adapter", Attempt: ask.Attempt}, Error: err.Error()}
			if api.Is(err, api.Absent) && ask.Attempt < adapterAttempts {
				answer.Failed.RetryMS = 1
			} else if api.Is(err, api.TooLarge) { // a compaction helps, as when the provider says so
				answer.Failed.Code = session.Overflow
			}
		}
		return func(s *session.State) []event.Event {
			d.sent.thread, d.sent.messages = ask.Thread, len(ask.Messages)
			return s.Answered(ask.ID, answer)
		}
	}
}

// question sends only the messages that the adapter lacks.
func (d *driver) question(ctx context.Context, ref api.QuestionRef, ask session.Ask, from int) (api.Answer, error) {
	for {
		q := api.Question{QuestionRef: ref, Model: ask.Model, Thread: ask.Thread, Attempt: ask.Attempt, Summary: ask.Summary, From: from, Messages: ask.Messages[from:]}
		if from == 0 {
			q.Tools = ask.Tools
		}
		answer, err := api.AskModel.Call(ctx, d.conn, q)
		switch {
		case answer.Resend:
			from = 0
		case !api.Is(err, api.Unavailable) || api.Sleep(ctx, checkEvery) != nil:
			return answer, err
		}
	}
}
