package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

const prompt = "Run `echo hi` ten times, one call at a time, and then say done."

// rig runs the binary in a home and a workspace of its own.
type rig struct {
	binary string
	meter  *meter
	dir    string

	stack       *exec.Cmd // nil until up
	addr, token string    // of its front door
}

func newRig(p plan) (b *rig, err error) {
	b = &rig{binary: p.binary}
	if b.meter, err = startMeter(p.model); err != nil {
		return nil, err
	}
	if b.dir, err = os.MkdirTemp("", "muyu-bench-"); err != nil {
		return nil, err
	}
	return b, os.Mkdir(b.workspace(), 0o755)
}

func (b *rig) close() error {
	if b.stack != nil {
		_ = b.stack.Process.Signal(os.Interrupt)
		_ = b.stack.Wait()
	}
	b.meter.Close()
	return os.RemoveAll(b.dir)
}

func (b *rig) workspace() string { return filepath.Join(b.dir, "work") }

// fill puts small files in the workspace, twenty to a folder.
func (b *rig) fill(files int) error {
	for i := range files {
		path := filepath.Join(b.workspace(), fmt.Sprint("folder", i/20), fmt.Sprint("file", i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(path), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (b *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.binary, args...)
	cmd.Dir = b.workspace()
	cmd.Env = append(os.Environ(), "MUYU_HOME="+filepath.Join(b.dir, "home"), "MUYU_BASE_URL="+b.meter.URL, "MUYU_SCRIPT=")
	for _, service := range []string{"BUS", "ADAPTER", "AGENT", "RUNNER", "UI"} {
		cmd.Env = append(cmd.Env, "MUYU_PORT_"+service+"=0")
	}
	return cmd
}

// run gives the task to `muyu run`.
func (b *rig) run(s script, mode string) (timings, error) {
	cmd := b.command("run", "--mode", mode, prompt)
	progress, err := os.Create(filepath.Join(b.dir, "progress"))
	if err != nil {
		return timings{}, err
	}
	defer progress.Close()
	cmd.Stderr = progress
	b.meter.begin(s)
	if err = cmd.Run(); err != nil {
		said, _ := os.ReadFile(progress.Name())
		err = fmt.Errorf("muyu run: %w\n%s", err, said[max(0, bytes.LastIndex(said, []byte("muyu:"))):])
	}
	return b.meter.end(), err
}

// up starts a stack, if there is none, and learns its address from the link that it prints once ready.
func (b *rig) up() error {
	if b.stack != nil {
		return nil
	}
	cmd := b.command("up", "--no-open")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	b.stack = cmd
	link, _ := bufio.NewReader(stdout).ReadString('\n')
	if b.addr = regexp.MustCompile(`http://[^/]+`).FindString(link); b.addr == "" {
		return fmt.Errorf("muyu up printed no link, but %q", link)
	}
	token, err := b.command("token").Output()
	b.token = string(bytes.TrimSpace(token))
	return err
}
