// Package hook runs the user's programs that judge a model's call. Whatever
// goes wrong with one denies the call.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
)

const exitAsk, maxReason = 3, 4 << 10

type hooks struct {
	cfg  config.Config
	env  []string
	pool *keeper.Pool
	busy sync.RWMutex // shared by the hooks that are running
}

// Serve handles hook.run. Once ctx has ended, the caller must call stop.
func Serve(ctx context.Context, cfg config.Config, conn *api.Conn) (stop func()) {
	h := &hooks{cfg: cfg, env: cfg.Shell.WithoutSecrets(os.Environ())}
	h.pool = keeper.NewPool(cfg.Home.Path("hooks"), h.env)
	api.RunHooks.Handle(conn, func(_ context.Context, req api.HookRequest) (api.HookReply, error) {
		h.busy.RLock()
		defer h.busy.RUnlock()
		reply := h.judge(ctx, req.Call)
		if ctx.Err() != nil {
			return reply, api.Errorf(api.Unavailable, "the runner is stopping")
		}
		return reply, nil
	})
	return func() {
		h.busy.Lock()
		defer h.busy.Unlock()
		h.pool.Close()
	}
}

func (h *hooks) judge(ctx context.Context, call api.Call) api.HookReply {
	reply := api.HookReply{Decision: event.HookPasses}
	for _, hook := range h.cfg.Now().Hooks {
		if !hook.Covers(call.Tool) {
			continue
		}
		switch code, said, err := h.run(ctx, hook, call); {
		case err != nil:
			return api.HookReply{Decision: event.HookDenies, Hook: hook.Name, Reason: err.Error()}
		case code == exitAsk:
			reply = api.HookReply{Decision: event.HookAsks, Hook: hook.Name, Reason: said}
		case code != 0:
			return api.HookReply{Decision: event.HookDenies, Hook: hook.Name, Reason: cmp.Or(said, fmt.Sprint("it exited with ", code))}
		}
	}
	return reply
}

// run starts a hook in the home. In the workspace, the model could have written what it loads.
func (h *hooks) run(ctx context.Context, hook config.Hook, call api.Call) (code int, said string, err error) {
	timeout := time.Duration(cmp.Or(hook.TimeoutS, config.DefaultHookTimeoutS)) * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	program := hook.Command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = h.cfg.Home.Path(program)
	}
	program, err = exec.LookPath(program)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return 0, "", fmt.Errorf("it did not start: %w", err)
	}
	env := h.cfg.Now().Providers.WithoutKeys(h.env)
	p, err := h.pool.Start(keeper.Spec{Args: append([]string{program}, hook.Command[1:]...), Env: env, Dir: string(h.cfg.Home), Input: true})
	if err != nil {
		return 0, "", fmt.Errorf("it did not start: %w", err)
	}
	defer p.Close()

	var pipes sync.WaitGroup
	var output []byte
	pipes.Go(func() { // a hook need not read its input
		_, _ = p.Input.Write(append(event.JSON(call), '\n'))
		_ = p.Input.Close()
	})
	pipes.Go(func() {
		output, _ = io.ReadAll(io.LimitReader(p.Output, maxReason))
		_, _ = io.Copy(io.Discard, p.Output)
	})
	select {
	case <-p.Exited():
		code = p.Code()
	case <-ctx.Done():
		err = fmt.Errorf("it gave no answer within %s", timeout)
	}
	p.Kill() // what it left running
	pipes.Wait()
	return code, strings.TrimSpace(string(output)), err
}
