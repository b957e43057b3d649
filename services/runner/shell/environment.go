package shell

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/muyu-harness/muyu/shared/api"
)

// clientsKept is how many clients' environments are remembered. Another is simply asked again.
const clientsKept = 64

// clients holds the environments that attached command lines lend.
type clients struct {
	mu   sync.Mutex
	envs map[string][]string
}

// environment returns that of a client, or the runner's own, without secrets.
func (s *Shell) environment(ctx context.Context, client string) ([]string, error) {
	env, err := s.remembered(ctx, client)
	return s.cfg.Now().Providers.WithoutKeys(env), err // a provider may have been added since
}

func (s *Shell) remembered(ctx context.Context, client string) ([]string, error) {
	if client == "" {
		return s.env, nil
	}
	s.clients.mu.Lock()
	env, known := s.clients.envs[client]
	s.clients.mu.Unlock()
	if known {
		return env, nil
	}
	lent, err := api.ClientEnv.At(client).Call(ctx, s.conn, api.None{})
	for api.Is(err, api.Unavailable) && ctx.Err() == nil { // it is suspended or starved, and keeps its turn
		lent, err = api.ClientEnv.At(client).Call(ctx, s.conn, api.None{})
	}
	if err != nil {
		return nil, fmt.Errorf("the command line that started this work does not send its environment: %w", err)
	}
	env = s.cfg.Shell.WithoutSecrets(lent.Env)
	s.clients.mu.Lock()
	defer s.clients.mu.Unlock()
	if s.clients.envs == nil || len(s.clients.envs) == clientsKept {
		s.clients.envs = map[string][]string{}
	}
	s.clients.envs[client] = env
	return env, nil
}

// unattended adds what keeps programs from waiting for a person, or holding back their output.
func (s *Shell) unattended(env []string, dir string, tty bool) []string {
	term := "TERM=dumb"
	if tty {
		term = "TERM=xterm-256color"
	}
	added := []string{
		term, "PWD=" + dir, "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "PYTHONUNBUFFERED=1",
	}
	if !tty {
		added = append(added, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	if runtime.GOOS == "windows" { // where Python would write to a pipe in the system's code page
		added = append(added, "PYTHONIOENCODING="+s.charset)
	} else {
		added = append(added, "PAGER=cat", "EDITOR=true", "VISUAL=true")
	}
	return slices.Concat(env, added)
}
