package runner

import (
	"context"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// division sends a request to the runner that it names, or that its session is tied to.
func division(conn *api.Conn, self string) api.Division {
	return api.Division{Service: "runner", Self: self, Route: func(ctx context.Context, request []byte) (string, error) {
		var about struct{ Runner, Session string }
		_ = json.Unmarshal(request, &about) // the handler reports a malformed request
		switch {
		case about.Runner != "" && !event.ValidName(about.Runner):
			return "", api.Errorf(api.Invalid, `"runner" must be %s`, event.NameRule)
		case about.Runner != "" || !event.ValidName(about.Session):
			return about.Runner, nil
		}
		page, err := api.ReadEvents.Insist(ctx, conn, api.Query{Session: about.Session, Type: event.TypeSessionStarted, Bare: event.TypeSessionStarted})
		if err != nil || len(page.Events) == 0 {
			return "", err
		}
		_, payload, err := eventlog.Record(page.Events[0]).Decode()
		if err != nil {
			return "", err
		}
		return payload.(*event.SessionStarted).Runner, nil
	}}
}
