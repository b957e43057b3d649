// Package worker runs a plugin's own programs. A worker gets one call at a time
// as a line of JSON and answers with one; a subscriber is run for each event.
package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/tool"
)

const maxLine = 16 << 20

type request struct {
	Call    string          `json:"call"`
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args"`
	Cwd     string          `json:"cwd"`
	Session string          `json:"session"`
}

type reply struct {
	Call   string          `json:"call"`
	Output string          `json:"output"`
	Data   json.RawMessage `json:"data"`
	Error  *string         `json:"error"`
}

type link struct {
	plugin.Worker
	specs   []event.ToolSpec
	child   *source.Child
	lines   *bufio.Scanner
	turn    chan struct{} // holds a token during a call
	called  atomic.Bool
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// Define describes one of a plugin's workers, and starts nothing.
func Define(p plugin.Installed, name string, at source.Place) source.Definition {
	w, expand := p.Workers[name], plugin.Expander{Own: at.Variables}
	command := expand.Command(w.Args(), at.Dir, at.Env, w.Env)
	d := source.Definition{Name: p.Name + "/" + name, Kind: "worker", Plugin: p.Name, Prefix: p.ToolPrefix(), Key: at.Dir, Secrets: expand.Secrets}
	for _, name := range slices.Sorted(maps.Keys(w.Tools)) {
		d.Declared = append(d.Declared, w.Tools[name].Spec(name))
	}
	d.Open = func(ctx context.Context, _ func()) (source.Link, error) {
		if expand.Err != nil {
			return nil, expand.Err
		}
		child, err := source.Spawn(at.Pool, command)
		if err != nil {
			return nil, err
		}
		l := &link{Worker: w, specs: d.Declared, child: child, lines: bufio.NewScanner(child.Output), turn: make(chan struct{}, 1)}
		l.lines.Buffer(nil, maxLine)
		l.life, l.end = context.WithCancel(context.WithoutCancel(ctx))
		l.running.Go(func() {
			defer l.end()
			child.Await(l.life)
		})
		return l, nil
	}
	return d
}

func (l *link) Tools(context.Context) ([]event.ToolSpec, error) { return l.specs, nil }

func (l *link) Ended() <-chan struct{} { return l.life.Done() }

func (l *link) Close(cause error) error {
	l.end()
	l.running.Wait()
	if !l.called.Load() && errors.Is(cause, context.Canceled) {
		l.child.Kill() // it has done nothing that it needs time to finish
	}
	return l.child.Stop(cause)
}

func (l *link) Call(ctx context.Context, name string, call api.Call) (tool.Result, error) {
	args := json.RawMessage(cmp.Or(string(call.Args), "{}"))
	if err := validate(l.Worker.Tools[name], args); err != nil {
		return tool.Fail("bad_arguments", "%s: %v", call.Tool, err), nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return tool.Result{}, ctx.Err()
	}
	if l.life.Err() != nil {
		return tool.Result{}, l.Close(source.ErrNotSent)
	}
	l.called.Store(true)
	// A program that is busy reads nothing, so the way to stop a call is to stop the program.
	cutShort := context.AfterFunc(ctx, func() {
		l.end()
		l.child.Kill()
	})
	r, err := l.exchange(request{Call: call.Call, Tool: name, Args: args, Cwd: call.Cwd, Session: call.Session})
	if cutShort(); err != nil {
		return tool.Result{}, l.Close(err)
	}
	result := tool.Result{Output: r.Output}
	if r.Data != nil {
		result.Output, result.Data = cmp.Or(r.Output, string(r.Data)), r.Data
	}
	if r.Error != nil {
		result.Code, result.Output = "tool_error", *r.Error
	}
	return result, nil
}

func validate(t plugin.Tool, args json.RawMessage) error {
	var value any
	schema, err := t.Validator()
	if err = cmp.Or(err, json.Unmarshal(args, &value)); err != nil {
		return err
	}
	return schema.Validate(value)
}

func (l *link) exchange(req request) (r reply, err error) {
	if _, err := l.child.Input.Write(append(event.JSON(req), '\n')); err != nil {
		return r, source.ErrNotSent
	}
	for l.lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(l.lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if json.Unmarshal(line, &r) != nil || r.Call != req.Call {
			return r, fmt.Errorf(`it wrote %.200q in place of {"call": ID, "output": TEXT}; anything else belongs on standard error`, line)
		}
		return r, nil
	}
	if errors.Is(l.lines.Err(), bufio.ErrTooLong) {
		return r, fmt.Errorf("its answer is over %d MiB", maxLine>>20)
	}
	return r, errors.New("it stopped before it answered")
}
