package keeper

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestSweepFindsWhatAnUncollectedShellLeft(t *testing.T) {
	tag := rand.Text()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	shell := exec.Command("sh", "-c", "sleep 600 &")
	shell.Env, shell.Stdout, shell.SysProcAttr = append(os.Environ(), tagVariable+"="+tag), w, &syscall.SysProcAttr{Setsid: true}
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	defer func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
		_ = shell.Wait()
	}()
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = unix.Waitid(unix.P_PID, shell.Process.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	}

	sweep(func(found string) bool { return found == tag })
	_ = r.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("the shell's child still holds its output: %v", err)
	}
}
