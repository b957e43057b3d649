package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

const connectWait = 10 * time.Second

var errStackGone = errors.New("the services have stopped; all that was done so far is in the log")

// client is a command's hold on the stack.
type client struct {
	*api.Conn
	cfg config.Config
	// name goes in requests whose work should get this process's environment, and stop when it leaves.
	name string
	cwd  string
}

// withClient calls use with the home's stack, which it starts on demand if
// there is none. The context that use gets also ends if the stack goes away.
func withClient(ctx context.Context, cfg config.Config, use func(context.Context, *client) error) error {
	if !cfg.Bus.Join {
		leave, err := supervisor.Join(cfg.Home, supervisor.StartOnDemand)
		if err != nil {
			return err
		}
		defer leave()
	}
	c, err := connect(ctx, cfg)
	if err != nil {
		return err
	}
	defer c.Close()

	ctx, cancel := context.WithCancelCause(ctx)
	defer api.OnFault(c.Conn, heedFaults(cancel))()
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for api.Sleep(ctx, 250*time.Millisecond) == nil {
			if !cfg.Bus.Join && (!c.Connected() || cfg.Bus.URL != "") && !supervisor.Running(cfg.Home) {
				cancel(errStackGone)
			}
		}
	}()
	err = use(ctx, c)
	if cause := context.Cause(ctx); err != nil && !errors.Is(err, exitInterrupted) && (errors.Is(cause, errStackGone) || api.Is(cause, api.Damaged)) {
		err = cause
	}
	if api.Is(err, api.Invalid) && !utf8.ValidString(c.cwd) {
		err = fmt.Errorf("%w (this folder's path is not UTF-8; rename it)", err)
	}
	cancel(nil)
	<-watched
	return err
}

// heedFaults ends a command if the log is damaged, and says once why it waits while the log cannot be written.
func heedFaults(end context.CancelCauseFunc) func(*api.Error) {
	var last time.Time
	return func(fault *api.Error) {
		if fault.Code == api.Damaged {
			end(fault)
		} else if time.Since(last) > connectWait {
			fmt.Fprintf(os.Stderr, "Work is waiting: %s, and it goes on by itself.\n", terminal.Text(fault.Message))
		}
		last = time.Now()
	}
}

func connect(ctx context.Context, cfg config.Config) (*client, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectWait)
	defer cancel()
	conn, err := cfg.Connect(ctx, api.Owner)
	if err != nil {
		return nil, err
	}
	c := &client{Conn: conn, cfg: cfg, name: event.NewID(), cwd: cwd}
	api.PingClient.At(c.name).Handle(conn, func(context.Context, api.None) (api.None, error) { return api.None{}, nil })
	api.ClientEnv.At(c.name).Handle(conn, func(context.Context, api.None) (api.Environment, error) {
		return api.Environment{Env: cfg.Shell.WithoutSecrets(os.Environ())}, nil
	})
	return c, nil
}

// callTool calls a tool as the user, in the current folder. If ctx ends, the
// call is left to the agent, which stops it once this client has gone.
func (c *client) callTool(ctx context.Context, name string, args any) (api.RunReply, error) {
	return api.RunTool.Insist(ctx, c.Conn, api.RunRequest{Tool: name, Args: event.JSON(args), Cwd: c.cwd, Call: event.NewID(), Client: c.name})
}
