package policy

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/event"
)

// bashRuns prints g for each call of g, and B for any other command, variable or new file.
// Nothing that a misread script could name can do harm.
const bashRuns = `exec 3>&1; PATH=/nonexistent HOME=. secret=LEAK; enable -n kill exec cd source . ulimit enable
	g() { [[ $* == *LEAK* ]] && printf B >&3; printf g >&3; }; command_not_found_handle() { printf B >&3; }
	while IFS= read -rd '' script; do eval "$script" </dev/null 2>/dev/null; compgen -G '*' >/dev/null && printf B; echo; done`

// powerShellFinds prints each command's words, and the type of any part that is more than words.
const powerShellFinds = `[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new()
	$plain = '^(ScriptBlock|NamedBlock|Pipeline|PipelineChain|CommandParameter|(String)?ConstantExpression|(File|Merging)Redirection)Ast$'
	while ($line = [Console]::In.ReadLine()) {
		$tree = [Management.Automation.Language.Parser]::ParseInput((ConvertFrom-Json $line).script, [ref]$null, [ref]$null)
		$found = foreach ($node in $tree.FindAll({ $true }, $true)) {
			$type = $node.GetType().Name
			if ($type -eq 'CommandAst') { $node.CommandElements.Extent.Text -join ' ' }
			elseif ($type -notmatch $plain -or $type -eq 'FileRedirectionAst') { $type }
		}
		[Console]::WriteLine(($found -join ';').Replace([string][char]10, '\n'))
	}`

// converse starts a program that answers each question with a line.
func converse(t testing.TB, program string, args ...string) func(question string) string {
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = t.TempDir()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	answers := bufio.NewScanner(out)
	return func(question string) string {
		if fmt.Fprint(in, question); !answers.Scan() {
			return program + " has ended"
		}
		return answers.Text()
	}
}

// judge holds what parse finds against what the real shell does. It reports whether the script was
// one to judge: parse finds in it only the command g.
type judge func(t *testing.T, script string) bool

func onlyG(commands [][]string) bool {
	return len(commands) > 0 && !slices.ContainsFunc(commands, func(words []string) bool { return words[0] != "g" })
}

func bashJudge(t testing.TB) judge {
	ask := converse(t, "bash", "-c", bashRuns)
	return func(t *testing.T, script string) bool {
		commands := parse("bash", script)
		if !onlyG(commands) || strings.ContainsAny(strings.ReplaceAll(script, "/dev/null", ""), "/L") || strings.Count(script, "{") > 4 || strings.Contains(script, "..") {
			return false // a path could leave the folder, and braces can make any number of words
		}
		ran, want := ask(script+"\x00"), strings.Repeat("g", len(commands))
		if ran != want && (!strings.Contains(script, "||") || !strings.HasPrefix(want, ran)) {
			t.Errorf("%q ran as %q, but was parsed as %q", script, ran, commands)
		}
		return true
	}
}

func powerShellJudge(t testing.TB) judge {
	ask := converse(t, "pwsh", "-NoProfile", "-Command", powerShellFinds)
	ask(`{"script":"g"}` + "\n") // its start can take longer than the fuzzer allows for one input

	bare := strings.NewReplacer(" ", "", "\t", "", "\n", `\n`).Replace // it joins "-a: b" into one element
	return func(t *testing.T, script string) bool {
		commands := parse("powershell", script)
		if !onlyG(commands) {
			return false
		}
		var want []string
		for _, words := range commands {
			want = append(want, strings.Join(words, " "))
		}
		if found := ask(string(event.JSON(map[string]string{"script": script})) + "\n"); bare(found) != bare(strings.Join(want, ";")) {
			t.Errorf("%q holds %q, but was parsed as %q", script, found, commands)
		}
		return true
	}
}

func randomScript(seed int) string {
	return "g " + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", " ", " bad", "bad", "; g ", "\ng ", " | g ", " && g ", " || g ", ";", "\n", "&", "|", "'", "'", `"`, `"`, `\`, "`", "$", "$secret", "(", ")",
		"{", "}", "#", "’", "“", " 2>&1", " >/dev/null", "<", ">", "=", ":", "*", "-", "--%", ".", "中", "\r", "\t", "'; bad '", `"; bad "`,
	}), 1, 7).Example(seed), "")
}

func TestTheShellsDoWhatWasParsed(t *testing.T) {
	for name, start := range map[string]func(testing.TB) judge{"bash": bashJudge, "powershell": powerShellJudge} {
		t.Run(name, func(t *testing.T) {
			judge := start(t)
			for seed, judged := 0, 0; judged < 1000; seed++ {
				if judge(t, randomScript(seed)) {
					judged++
				}
			}
		})
	}
}

func FuzzScript(f *testing.F) {
	bash, powerShell := bashJudge(f), powerShellJudge(f)
	for seed := range 60 {
		f.Add(randomScript(seed))
	}
	f.Fuzz(func(t *testing.T, script string) {
		bash(t, script)
		powerShell(t, script)
	})
}
