package policy

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/event"
)

// onlyGood returns seeded random scripts that parse says run only "good", and how many times.
func onlyGood(t *testing.T, shell, program string) (scripts []string, counts []int) {
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", " ", " bad", "bad", "; good ", "\ngood ", " | good ", " && good ", ";", "\n", "&", "|", "'", "'", `"`, `"`, `\`, "`", "$", "(", ")",
		"{", "}", "#", "’", "“", " 2>&1", "<", "=", "*", "-", "--%", ".", "中", "\r", "\t", "'; bad '", `"; bad "`,
	}), 1, 7)
	for seed := 0; len(scripts) < 1500; seed++ {
		script := "good " + strings.Join(pieces.Example(seed), "")
		commands := parse(shell, script)
		if len(commands) > 0 && !strings.Contains(script, "||") && !slices.ContainsFunc(commands, func(words []string) bool { return words[0] != "good" }) {
			scripts, counts = append(scripts, script), append(counts, len(commands))
		}
	}
	return scripts, counts
}

func TestBashRunsWhatWasParsed(t *testing.T) {
	scripts, counts := onlyGood(t, "bash", "bash")
	cmd := exec.Command("bash", "-c", `exec 3>&1; PATH=/nonexistent
		good() { printf g >&3; }; command_not_found_handle() { printf B >&3; }
		while IFS= read -rd '' script; do eval "$script" </dev/null; echo; done`)
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(strings.Join(scripts, "\x00")+"\x00")
	output, err := cmd.Output()
	ran := strings.Split(string(output), "\n")
	if err != nil || len(ran) != len(scripts)+1 {
		t.Fatalf("%d results for %d scripts: %v", len(ran)-1, len(scripts), err)
	}
	for i, script := range scripts {
		if ran[i] != strings.Repeat("g", counts[i]) {
			t.Errorf("%q ran as %q, but was parsed as %d commands", script, ran[i], counts[i])
		}
	}
}

func TestPowerShellFindsWhatWasParsed(t *testing.T) {
	scripts, counts := onlyGood(t, "powershell", "pwsh")
	cmd := exec.Command("pwsh", "-NoProfile", "-Command", `
		[Console]::InputEncoding = [Text.UTF8Encoding]::new()
		ConvertTo-Json @(foreach ($script in ConvertFrom-Json ([Console]::In.ReadToEnd())) {
			$tree = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$null)
			@($tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)).ForEach({ $_.GetCommandName() + ',' }) -join ''
		})`)
	cmd.Stdin = bytes.NewReader(event.JSON(scripts))
	output, err := cmd.Output()
	var found []string
	if err != nil || json.Unmarshal(output, &found) != nil || len(found) != len(scripts) {
		t.Fatalf("%v: %.500s", err, output)
	}
	for i, script := range scripts {
		if found[i] != strings.Repeat("good,", counts[i]) {
			t.Errorf("%q holds %q, but was parsed as %d commands", script, found[i], counts[i])
		}
	}
}
