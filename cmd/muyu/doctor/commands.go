package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/services/runner/shell"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

func checkShell(ctx context.Context, cfg config.Config) Finding {
	path, err := shell.Program(cfg.Shell)
	if err != nil {
		return fault("shell", err.Error())
	}
	args := []string{"-c", `echo "$BASH_VERSION"`}
	if cfg.Shell.Language() == "powershell" {
		args = []string{"-NoProfile", "-NonInteractive", "-Command", "[Console]::WriteLine($PSVersionTable.PSVersion.ToString())"}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = cfg.Shell.WithoutSecrets(os.Environ()), supervisor.Detached(), time.Second
	version, err := cmd.Output()
	if err != nil {
		return Finding{"shell", Fault, fmt.Sprintf("%s does not run (%v)", path, err), "install it again, or set program under [shell] in config.toml"}
	}
	return fine("shell", "%s %s", path, strings.TrimSpace(string(version)))
}

// checkSandbox speaks of the current folder, since some folders cannot be confined.
func checkSandbox(cfg config.Config) Finding {
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return Finding{"sandbox", Warning, err.Error(), "run `muyu doctor` in a project's folder"}
	}
	confined, gaps := sandbox.For(cfg, folder).Status()
	switch detail := strings.Join(gaps, "\n"); {
	case !confined && runtime.GOOS == "windows":
		return Finding{"sandbox", Warning, detail, "none is needed, as auto mode asks before each command; for a sandbox, run Muyu in WSL 2"}
	case !confined:
		return Finding{"sandbox", Warning, detail,
			"work in a project's own folder, on macOS or a Linux with Landlock; until then auto mode asks before each command (see docs/trust.md)"}
	case len(gaps) > 0:
		return Finding{"sandbox", Warning, "commands are confined in " + folder + ", but:\n" + detail,
			"docs/trust.md says what closes each gap; ask mode lets you see each command first"}
	}
	return fine("sandbox", "commands are confined in %s", folder)
}
