// Package shell is the shell and job tools: it runs commands, keeps their
// output, and looks after those that go on once their call has a result.
package shell

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/live"
	"github.com/muyu-harness/muyu/shared/tool"
)

var (
	//go:embed shell.md
	shellDescription string
	//go:embed job.md
	jobDescription string
)

// lastWord is how long a stopping runner tries to store the ends of its jobs, once they are dead.
const lastWord = 300 * time.Millisecond

// Shell runs a runner's commands.
type Shell struct {
	cfg      config.Config
	conn     *api.Conn
	live     *live.Publisher
	pool     *keeper.Pool
	env      []string
	encoding encoding.Encoding
	charset  string // the encoding's standard name

	clients  clients
	standbys standbys
	jobs     jobs
	journal  journal
	running  sync.WaitGroup
}

// Start cleans up after an earlier runner in the background, and serves the list of jobs.
func Start(cfg config.Config, conn *api.Conn) (*Shell, error) {
	s := &Shell{cfg: cfg, conn: conn, live: live.NewPublisher(conn), env: cfg.Shell.WithoutSecrets(os.Environ())}
	var err error
	if s.encoding, err = htmlindex.Get(cfg.Shell.Encoding); err != nil {
		return nil, err
	}
	if s.charset, err = htmlindex.Name(s.encoding); err != nil {
		return nil, err
	}
	s.pool = keeper.NewPool(event.ProjectID(cfg.Home.Path(api.Instance("runner", cfg.Name))), s.env)
	if err := s.openJournal(); err != nil {
		return nil, err
	}
	api.EraseJobs.Handle(conn, s.erase)
	api.ListJobs.Handle(conn, func(_ context.Context, q api.JobQuery) (api.JobList, error) {
		return api.JobList{Jobs: s.jobs.list(q)}, nil
	})
	api.ScanJob.Handle(conn, s.scan)
	return s, nil
}

// Close ends every command and job. No call may be under way.
func (s *Shell) Close() {
	for range standbysKept {
		s.standbys.take(func(*standby) bool { return true }).dismiss()
	}
	for _, c := range s.jobs.all() {
		c.kill(event.JobStopped)
	}
	s.journal.warm.Do(func() {})
	s.pool.Close()
	defer time.AfterFunc(lastWord, s.journal.stop).Stop()
	s.running.Wait()
	s.closeJournal()
}

// Name is the language of commands: "bash" or "powershell".
func (s *Shell) Name() string { return s.cfg.Shell.Language() }

// Tools returns the shell and job tools.
func (s *Shell) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("shell", fmt.Sprintf(shellDescription, s.dialect()), event.Exec, s.run),
		tool.New("job", jobDescription, event.Exec, s.act),
	}
}

// decoded reads r as UTF-8. That is passed through unchecked, since little of a flood is ever shown.
func (s *Shell) decoded(r io.Reader) io.Reader {
	if s.charset == "utf-8" {
		return r
	}
	return s.encoding.NewDecoder().Reader(r)
}
