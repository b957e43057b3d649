package keeper

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killedCode is the exit code of a killed command, as after SIGKILL elsewhere.
const killedCode = 137

// Pool starts commands, each in a Job Object. The service holds the only handle,
// so the system kills the job's processes when the service dies.
type Pool struct {
	running sync.WaitGroup
	live    sync.Map // of *Process
}

// NewPool returns a pool. Windows needs no keeper processes, and so no tag or environment for them.
func NewPool(string, []string) *Pool { return &Pool{} }

// Keep refuses to run.
func Keep() error { return errors.New("keepers are not used on Windows") }

// Warm has nothing to start.
func (*Pool) Warm() {}

// Sweep has nothing to find.
func (*Pool) Sweep() {}

// Close kills every command and waits for it. No Start may be under way or follow.
func (p *Pool) Close() {
	for proc := range p.live.Range {
		proc.(*Process).Kill()
	}
	p.running.Wait()
}

// Start starts a command.
func (p *Pool) Start(spec Spec) (*Process, error) {
	if spec.Sandbox != nil {
		return nil, errors.New("there is no sandbox on Windows")
	}
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("cannot make a Job Object: %w", err)
	}
	proc := newProcess()
	var console, process windows.Handle
	script, output, errs, input, err := proc.connect(spec)
	defer closeAll(script, output, errs, input)
	if err == nil { // Go's pipes are inheritable, and a console's host that took this end would keep the script from ending
		err = windows.SetHandleInformation(windows.Handle(proc.Script.Fd()), windows.HANDLE_FLAG_INHERIT, 0)
	}
	if err == nil && spec.TTY {
		console, err = proc.openConsole()
	}
	if err == nil {
		process, err = create(spec, job, console, script, output, errs, input)
	}
	var mu sync.Mutex // the job's handle must not be used once it is closed
	release := func() {
		mu.Lock()
		_ = windows.CloseHandle(job)
		job = 0
		mu.Unlock()
		if console != 0 {
			windows.ClosePseudoConsole(console) // it writes the last frame, and ends the output
		}
	}
	if err != nil {
		proc.Close()
		release()
		return nil, err
	}
	proc.kill = func() {
		mu.Lock()
		defer mu.Unlock()
		if job != 0 {
			_ = windows.TerminateJobObject(job, killedCode)
		}
	}
	p.live.Store(proc, nil)
	p.running.Go(func() {
		proc.code = awaitExit(process)
		close(proc.exited)
		for pause := time.Millisecond; activeProcesses(job) > 0; pause = min(2*pause, 250*time.Millisecond) {
			time.Sleep(pause) // a job's completion messages are not guaranteed to arrive
		}
		close(proc.gone)
		p.live.Delete(proc)
		release()
	})
	return proc, nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

func activeProcesses(job windows.Handle) uint32 {
	var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	// A failure counts as none: closing the job then kills whatever there is.
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return accounts.active
}

func awaitExit(process windows.Handle) int {
	defer windows.CloseHandle(process) //nolint:errcheck // nothing can be done about it
	var code uint32
	if _, err := windows.WaitForSingleObject(process, windows.INFINITE); err != nil || windows.GetExitCodeProcess(process, &code) != nil {
		return unknownCode
	}
	return int(code)
}

// openConsole makes p's input and output a new pseudoconsole.
func (p *Process) openConsole() (console windows.Handle, err error) {
	// A stack started on demand is a new process group, which ignores Ctrl-C and hands that down to its commands.
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler").Call(0, 0)
	var input, output *os.File
	defer func() { closeAll(input, output) }() // the console has its own copies
	if input, p.Input, err = os.Pipe(); err != nil {
		return 0, err
	}
	if p.Output, output, err = os.Pipe(); err != nil {
		return 0, err
	}
	err = windows.CreatePseudoConsole(windows.Coord{X: columns, Y: rows}, windows.Handle(input.Fd()), windows.Handle(output.Fd()), 0, &console)
	if err != nil {
		return 0, fmt.Errorf("cannot open a terminal: %w", err)
	}
	return console, nil
}
