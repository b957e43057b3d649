package shell

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/keeper"
)

// A shell reads its script from a pipe, not from its arguments. So it can be
// started ahead of time, a script may have any length, and `pkill -f` does not
// match the shell that runs it. A zero byte ends the script: one that a dying
// runner cut short never runs.
const bashBootstrap = `IFS= read -rd '' muyu_script <&3 || exit; exec 3<&-; unset ` + keeper.ScriptVariable + `; SECONDS=0; eval "$muyu_script"`

//go:embed bootstrap.ps1
var powerShellBootstrap string

// Program finds the shell.
func Program(settings config.Shell) (string, error) {
	names := []string{settings.Program}
	switch {
	case strings.EqualFold(names[0], "powershell") && runtime.GOOS != "windows":
		names = []string{"pwsh"}
	case names[0] == "" && runtime.GOOS == "windows":
		names = []string{"pwsh", "powershell"}
	case names[0] == "":
		names = []string{"bash"}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s was not found; install it, or set program under [shell] in config.toml", strings.Join(names, " or "))
}

// dialect names the shell for the model, which must know that 5.1 lacks && and ||.
func (s *Shell) dialect() string {
	if s.Name() == "bash" {
		return "bash"
	}
	if path, _ := Program(s.cfg.Shell); strings.EqualFold(filepath.Base(path), "powershell.exe") {
		return "Windows PowerShell 5.1"
	}
	return "PowerShell 7"
}

// arguments starts a shell that waits for its script.
func (s *Shell) arguments(interactive bool) ([]string, error) {
	path, err := Program(s.cfg.Shell)
	if err != nil || s.Name() == "bash" {
		return []string{path, "-c", bashBootstrap, "bash"}, err
	}
	args := []string{path, "-NoLogo", "-NoProfile"}
	if !interactive {
		args = append(args, "-NonInteractive")
	}
	if runtime.GOOS == "windows" { // or npm.ps1 and Activate.ps1 would be refused
		args = append(args, "-ExecutionPolicy", "Bypass")
	}
	encoding := "[Text.UTF8Encoding]::new($false)"
	if s.charset != "utf-8" {
		encoding = "[Text.Encoding]::GetEncoding('" + s.charset + "')"
	}
	var lines []string
	for line := range strings.Lines(strings.Replace(powerShellBootstrap, "ENCODING", encoding, 1)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return append(args, "-Command", strings.Join(lines, " ")), nil
}
