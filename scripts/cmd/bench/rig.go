package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
)

const prompt = "Run `echo hi` ten times, one call at a time, and then say done."

// rig runs the binary in a home and a workspace of its own.
type rig struct {
	binary string
	meter  *meter
	table  *tabwriter.Writer
	dir    string
}

func (b *rig) inNewHome(work func() error) func() error {
	return func() (err error) {
		if b.dir, err = os.MkdirTemp("", "muyu-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
		if err := os.Mkdir(filepath.Join(b.dir, "work"), 0o755); err != nil {
			return err
		}
		return work()
	}
}

func (b *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.binary, args...)
	cmd.Dir = filepath.Join(b.dir, "work")
	cmd.Env = append(os.Environ(), "MUYU_HOME="+filepath.Join(b.dir, "home"), "MUYU_BASE_URL="+b.meter.URL, "MUYU_SCRIPT=")
	for _, service := range []string{"BUS", "ADAPTER", "AGENT", "RUNNER", "UI"} {
		cmd.Env = append(cmd.Env, "MUYU_PORT_"+service+"=0")
	}
	return cmd
}

func (b *rig) run(s script, args ...string) (timings, error) {
	cmd := b.command(append(append([]string{"run"}, args...), prompt)...)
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

// up starts a stack, which prints its link once it is ready.
func (b *rig) up() (stop func(), err error) {
	cmd := b.command("up", "--no-open")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	if !bufio.NewScanner(stdout).Scan() {
		return nil, errors.Join(errors.New("muyu up failed"), cmd.Wait())
	}
	return func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}, nil
}
