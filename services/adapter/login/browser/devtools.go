package browser

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/muyu-harness/muyu/shared/event"
)

// devTools makes one call at a time. Each message is JSON, ended by a zero byte.
type devTools struct {
	commands io.Writer
	replies  *bufio.Reader
	calls    int
	answered bool // at least once
}

type params = map[string]any

func (t *devTools) call(session, method string, with params, result any) error {
	t.calls++
	command := params{"id": t.calls, "method": method, "params": with}
	if session != "" {
		command["sessionId"] = session
	}
	if _, err := t.commands.Write(append(event.JSON(command), 0)); err != nil {
		return err
	}
	for {
		data, err := t.replies.ReadBytes(0)
		if err != nil {
			return err
		}
		var m struct {
			ID     int
			Result json.RawMessage
			Method string
			Params struct{ SessionID string }
		}
		if err := json.Unmarshal(data[:len(data)-1], &m); err != nil {
			return err
		}
		if t.answered = true; m.ID == t.calls {
			return json.Unmarshal(m.Result, result) // an error reply has no result
		}
		if m.Method == "Target.detachedFromTarget" && m.Params.SessionID == session {
			return errors.New("the tab was closed")
		}
	}
}

// tabs lists the ids of the open tabs.
func (t *devTools) tabs() (ids []string, err error) {
	var list struct {
		TargetInfos []struct{ TargetID, Type string }
	}
	err = t.call("", "Target.getTargets", params{}, &list)
	for _, target := range list.TargetInfos {
		if target.Type == "page" {
			ids = append(ids, target.TargetID)
		}
	}
	return ids, err
}

// evaluate returns an expression's string. It is empty on any failure, as in a tab that is between pages.
func (t *devTools) evaluate(tab, expression string) string {
	var attached struct{ SessionID string }
	if t.call("", "Target.attachToTarget", params{"targetId": tab, "flatten": true}, &attached) != nil {
		return ""
	}
	var evaluated struct{ Result struct{ Value string } }
	_ = t.call(attached.SessionID, "Runtime.evaluate", params{"expression": expression}, &evaluated)
	_ = t.call("", "Target.detachFromTarget", params{"sessionId": attached.SessionID}, &struct{}{})
	return evaluated.Result.Value
}
