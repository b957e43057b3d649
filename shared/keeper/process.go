// Package keeper starts commands so that nothing they start can outlive the
// service. On Unix each live command has a keeper, a reusable child process that
// kills all below it when its socket to the service closes. On Windows a Job
// Object does the same.
package keeper

import (
	"io"
	"os"
	"time"

	"github.com/muyu-harness/muyu/shared/sandbox"
)

const (
	// ScriptVariable tells a command which descriptor or handle reads Process.Script.
	ScriptVariable = "SCRIPT_FROM_MUYU"

	// The size of a command's terminal.
	columns, rows = 160, 50
)

// KillLimit is how long Kill keeps trying. Only another user's process, or one
// that is stuck in the kernel, lasts longer.
const KillLimit = 5 * time.Second

// Spec says how to start a command.
type Spec struct {
	Args  []string // the first is an absolute path
	Env   []string
	Dir   string
	Input bool // it gets a standard input to write to
	TTY   bool // its input and output are a terminal
	Apart bool // its standard error has a pipe of its own
	// Sandbox, if set, confines it, or else it does not start.
	Sandbox *sandbox.Policy
}

// Process is a command and all that it starts. The caller must Close it.
type Process struct {
	Output io.ReadCloser // standard output, and standard error unless that is apart
	Errors *os.File      // nil unless the Spec set it apart
	Input  *os.File      // nil unless the Spec asked for input or a terminal
	Script *os.File

	exited, gone chan struct{}
	code         int
	lost         bool
	kill         func()
}

// unknownCode is the exit code of a command that was lost before it ended.
const unknownCode = -1

func newProcess() *Process {
	return &Process{exited: make(chan struct{}), gone: make(chan struct{})}
}

// Exited is closed once the command itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Gone is closed once all its processes have ended.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Code is the exit code, or 128 plus the signal. It is valid after Exited.
func (p *Process) Code() int { return p.code }

// Lost reports whether its keeper was killed. It is valid after Gone.
func (p *Process) Lost() bool { return p.lost }

// Kill ends all the command's processes, and does not wait for that.
func (p *Process) Kill() { p.kill() }

// Close releases the files.
func (p *Process) Close() {
	if p.Output != nil {
		_ = p.Output.Close()
	}
	closeAll(p.Errors, p.Input, p.Script)
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be nil, or closed already
	}
}

// connect gives p its script pipe and, unless it has a terminal, its standard
// pipes. It returns the command's ends, even on failure, for the caller to close.
func (p *Process) connect(spec Spec) (script, output, errs, input *os.File, err error) {
	if script, p.Script, err = os.Pipe(); err != nil || spec.TTY {
		return script, nil, nil, nil, err
	}
	if p.Output, output, err = outputPipe(); err != nil {
		return script, nil, nil, nil, err
	}
	if errs = output; spec.Apart {
		if p.Errors, errs, err = os.Pipe(); err != nil {
			return script, output, nil, nil, err
		}
	}
	if spec.Input {
		input, p.Input, err = os.Pipe()
	} else {
		input, err = os.Open(os.DevNull)
	}
	return script, output, errs, input, err
}
