package launcher

import (
	"flag"
	"runtime/debug"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBash(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	check(t, "bash", map[string][]string{
		"at": {
			"echo x | at now", "/usr/bin/at now", "X=1 at now", `"at" now`, `\at now`, "if true; then at now; fi", "echo $(at now)",
			"sudo -u root at now", "env A=b nohup at now", "timeout -s KILL 5 at now", `bash -lc 'at now'`, "eval 'at now'", "at now\nif (", "at now; true & '",
		},
		"systemd-run":   {"cd /tmp && systemd-run --user sleep 9", "f() { systemd-run x; }"},
		"schtasks":      {"SchTasks.exe /create", "cmd.exe /c schtasks /create"},
		"Start-Process": {`pwsh -NoProfile -c 'Start-Process x'`},
		"": {
			"sleep 9 &", "nohup x &", "setsid x", "echo at now", "echo 'systemd-run x'", "# at now", "cat <<E\nat now\nE", "grep at file",
			"command -v at", "which systemd-run", "sudo apt install at", "at=1", "git commit -m 'at last'", "if (", "$x at",
			strings.Repeat("(", 1<<20), strings.Repeat("a|", 1<<19) + "a", strings.Repeat("if ", 1<<18),
		},
	})
}

func TestPowerShell(t *testing.T) {
	check(t, "powershell", map[string][]string{
		"Start-Process": {
			"Start-Process notepad", "start-PROCESS x", "saps x", "start x", "$p = Start-Process x -PassThru", "$p=Start-Process x",
			"if ($a) { Start-Process x }", "echo a\r\nStart-Process x", "'x' | % { Start-Process $_ }", `"id: $(Start-Process x)"`,
			"& 'Start-Process' x", `Microsoft.PowerShell.Management\Start-Process x`, "Start-`Process x", "echo a # b\nStart-Process x",
			"powershell -Command Start-Process x", "(Start-Process x -PassThru).Id", "return Start-Process x", "echo 'it''s'; Start-Process x",
			"[int]$p = Start-Process x", "@\"\n$(Start-Process x)\n\"@",
		},
		"a trailing &": {"sleep 9 &", "sleep 9&", "sleep 9 & echo a", "& ./x.ps1 &", "$j = sleep 9 &", "(sleep 9) &\n", "x 2>&1 &"},
		"Process.Start": {
			"[System.Diagnostics.Process]::Start('x')", "$p = [diagnostics.process]::start($i)", "[void][Diagnostics.Process]::Start('x')",
			"$p = New-Object System.Diagnostics.Process\n$p.Start()", "$p = [Diagnostics.Process]::new(); [void]$p.Start()",
		},
		"schtasks":    {"schtasks /create", `& "C:\Windows\System32\schtasks.exe" /run`, "cmd /c 'schtasks /run'"},
		"at":          {"at 12:00 x", "sudo at now"},
		"systemd-run": {"echo a && systemd-run x"},
		"": {
			"echo 'Start-Process x &'", `Write-Output "schtasks & at"`, "'Start-Process'", "# Start-Process x", "<# a\nStart-Process x #>",
			"@'\nit's Start-Process x &\n'@", "@\"\n\" Start-Process &\n\"@", "Get-Help Start-Process", "echo \"`$(Start-Process x)\"",
			"& ./build.ps1", "& 'C:\\Program Files\\x.exe' a", "$x = & git status", "$x=& git status", "a; & b", "a | & b", "a && & b", "& { ls }",
			"git status 2>&1", "x *>&1 | y", "foreach ($f in & git ls-files) { $f }", "if (& test) { & b } else { & c }", "return & x", "echo a`&b",
			"@{ start = 1; at = 2 }", "@{start=1}", "switch ($a) { start { 1 } at { 2 } }", "enum S { Start; Stop }", "npm start", "Start-Sleep 1",
			"$w = [Diagnostics.Stopwatch]::new(); $w.Start()", "[Diagnostics.Process]::GetCurrentProcess()", "$a += & b", "${env:X} = & b",
			"if ($a) { b } & c", "param($a) & $a", "function f { param($a) & $a }", "echo a `\n  start b", "echo “a & b”",
			strings.Repeat("(", 1<<20), strings.Repeat(`"$(`, 1<<18),
		},
	})
}

func check(t *testing.T, language string, cases map[string][]string) {
	t.Helper()
	for want, scripts := range cases {
		for _, script := range scripts {
			if got := Find(language, script); got != want {
				t.Errorf("%.80q: got %q, want %q", script, got, want)
			}
		}
	}
}

func TestOnlyWhatIsOutsideAStringCounts(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom(strings.Split("at |Start-Process |&|;|\n|(|)|{|}|$(|\"|`|#|<#|@|=|\\|中|>|sudo |-c |bash ", "|"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		for _, language := range []string{"bash", "powershell"} {
			Find(language, text) // it must return
			if got := Find(language, "echo '"+text+"'"); got != "" {
				t.Fatalf("%s found %q in a string", language, got)
			}
			if got := Find(language, "echo '"+text+"'; schtasks /run"); got != "schtasks" {
				t.Fatalf("%s found %q after a string", language, got)
			}
		}
	})
}

func FuzzFind(f *testing.F) {
	f.Add("if ($a) { \"$(start x)\" } # at\n@'\n&\n'@")
	f.Add("sudo -u x bash -c 'eval at now' <<E\n$((1))\nE")
	f.Fuzz(func(t *testing.T, script string) {
		quoted := "echo '" + strings.NewReplacer("'", "", "‘", "", "’", "").Replace(strings.ToValidUTF8(script, "")) + "'"
		for _, language := range []string{"bash", "powershell"} {
			Find(language, script) // it must return
			if got := Find(language, quoted); got != "" {
				t.Fatalf("%s found %q in a string", language, got)
			}
			if got := Find(language, quoted+"; schtasks /run"); got != "schtasks" && len(quoted) < maxParsed/2 && !strings.ContainsAny(quoted, "\x00‘’") {
				t.Fatalf("%s found %q after a string", language, got)
			}
		}
	})
}
