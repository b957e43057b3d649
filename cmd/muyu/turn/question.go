package turn

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// PutQuestion asks the person the question of the client's next call, until stop is called.
// With no terminal the question stays in the inbox, since a script asks in order to wait for someone.
func PutQuestion(ctx context.Context, conn *api.Conn, client string) (stop func(), err error) {
	head, err := api.ReadHead.Call(ctx, conn, api.None{})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	asking.Go(func() {
		p, err := awaitQuestion(ctx, conn, client, head.Seq)
		if err != nil {
			return
		}
		a := approvals{conn: conn, progress: newProgress(true)}
		if !a.listen() {
			fmt.Fprintf(os.Stderr, "Waiting for an answer, in the dashboard or by: muyu approvals answer %s TEXT\n", p.Call)
			return
		}
		for a.add(ctx, p); ctx.Err() == nil; {
			select {
			case line, open := <-a.typed:
				a.answerTyped(ctx, line, open)
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		asking.Wait()
	}, nil
}

func awaitQuestion(ctx context.Context, conn *api.Conn, client string, after int64) (question api.Approval, err error) {
	var call string
	err = eventlog.Until(ctx, conn, api.Query{After: after, Type: "tool.requested,approval.requested"}, func(e event.Event, payload any) bool {
		switch p := payload.(type) {
		case *event.ToolRequested:
			if p.Client == client {
				call = p.Call
			}
		case *event.ApprovalRequested:
			question = approvalOf(e.Session, p)
		}
		return call != "" && question.Call == call
	})
	return question, err
}
