package policy

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func question(mode event.Mode, sandbox bool, tool, args string, rules ...string) Question {
	effect := map[string]event.Effect{"read": event.Read, "web_fetch": event.Net, "edit": event.Write}[tool]
	if effect == "" {
		effect = event.Exec
	}
	return Question{
		Mode: mode, Sandbox: sandbox, Shell: "bash", Rules: rules,
		Tool: event.ToolSpec{Name: tool, Effect: effect}, Args: json.RawMessage(args),
	}
}

func command(text, outside string) string {
	return string(event.JSON(map[string]string{"command": text, "outside_sandbox": outside}))
}

func describe(v Verdict) string {
	switch {
	case v.Deny != "":
		return "deny"
	case v.Ask != "" && v.Confined:
		return v.Ask + "+confined"
	case v.Ask != "":
		return v.Ask
	case v.Confined:
		return "confined"
	}
	return "free"
}

func TestModes(t *testing.T) {
	for _, c := range []struct {
		tool, args string
		sandbox    bool
		want       string // in plan, ask, auto and full
	}{
		{"read", `{}`, true, "confined confined confined free"},
		{"read", `{}`, false, "confined confined confined free"},
		{"web_fetch", `{}`, true, "free free free free"},
		{"edit", `{}`, true, "deny mode+confined confined free"},
		{"edit", `{}`, false, "deny mode+confined confined free"},
		{"deploy", `{}`, true, "deny no_sandbox no_sandbox free"},
		{"shell", command("ls", ""), true, "deny mode+confined confined free"},
		{"shell", command("ls", ""), false, "deny no_sandbox no_sandbox free"},
		{"shell", command("ls", "why"), true, "deny outside_sandbox outside_sandbox free"},
		{"shell", `{"action":"read","command":"ls"}`, true, "deny mode+confined confined free"},
		{"shell", `{"command":"ls","outside_sandbox":true}`, true, "deny deny confined free"},
		{"shell", `[`, false, "deny deny deny free"},
		{"job", `{"action":"read"}`, true, "confined confined confined free"},
		{"job", `{"action":"kill"}`, false, "free free free free"},
		{"job", `{"action":"write"}`, true, "deny mode+confined confined free"},
		{"job", `{"action":"write"}`, false, "deny no_sandbox no_sandbox free"},
		{"job", `{"action":"write","outside_sandbox":"why"}`, true, "deny outside_sandbox outside_sandbox free"},
	} {
		var got []string
		for _, mode := range event.Auto.Values() {
			got = append(got, describe(Decide(question(event.Mode(mode), c.sandbox, c.tool, c.args))))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s %s, sandbox %v: got %s, want %s", c.tool, c.args, c.sandbox, got, c.want)
		}
	}
}

func TestOfferedRules(t *testing.T) {
	for _, c := range []struct {
		text, outside string
		want          []string
	}{
		{"git status -s", "", []string{"sandboxed: git status [args]"}},
		{"go test ./... 2>&1 | tail -5; go test .", "", []string{"sandboxed: go test [args]", "sandboxed: tail [args]"}},
		{"rm  -rf 'a b'", "", []string{"sandboxed: rm -rf 'a b'"}},
		{"CGO_ENABLED=0 go build", "", []string{"sandboxed: CGO_ENABLED=0 go build"}},
		{"git -c core.pager=x log", "", []string{"sandboxed: git -c core.pager=x log"}},
		{"git log -1", "why", []string{"anywhere: git log -1"}},
		{"echo $HOME", "", nil},
		{"", "", nil},
	} {
		q := question(event.Ask, true, "shell", command(c.text, c.outside))
		v := Decide(q)
		if v.Ask == "" || !slices.Equal(v.Rules, c.want) {
			t.Errorf("%q: got %+v, want to be asked with %q", c.text, v, c.want)
		}
		q.Rules = v.Rules
		if again := Decide(q); c.want != nil && !reflect.DeepEqual(again, Verdict{Confined: v.Confined}) {
			t.Errorf("%q: with its own rules, got %+v", c.text, again)
		}
	}
}

func TestRulesMatchParsedCommands(t *testing.T) {
	rules := []string{"sandboxed: git status [args]", "sandboxed: rm -r build", "anywhere: git push"}
	asks := func(shell, text string) bool {
		q := question(event.Ask, true, "shell", command(text, ""), rules...)
		q.Shell = shell
		return Decide(q).Ask != ""
	}
	for _, shell := range []string{"bash", "powershell"} {
		for _, text := range []string{
			"git status", "  git   status -s\n", "git status 'a; rm x' \"说明 b\"", "git status && rm -r build\n\ngit push 2>&1",
		} {
			if asks(shell, text) {
				t.Errorf("%s asks for %q", shell, text)
			}
		}
		for _, text := range []string{
			"git status; rm -rf x", "git status && rm x", "git status || rm x", "git status | sh", "git status\nrm x", "git status & rm x",
			"git status $(rm x)", "git status `rm x`", `git status "$(rm x)"`, "git status <(rm x)", "git status (rm x)", "git status ${x:=y}",
			"git status > x", "git status >&x", "git status 2>&1 >>x", "git status <<E\n$(rm x)\nE", "git status #\\\nrm x", "git status\rrm x",
			"git statusx", "./git status", "PATH=. git status", "PATH=.; git status", "git() { rm x; }; git status", "git status *(e:x:)",
			"rm -r build /", "git push --force", "git status '", "git status \u2028rm x", "git status " + strings.Repeat("a", maxScript),
		} {
			if !asks(shell, text) {
				t.Errorf("%s lets %q through", shell, text)
			}
		}
	}
	if !asks("powershell", "git status 'a’; rm x; ‘b'") || !asks("powershell", `git status "a\"; rm x; \""`) || !asks("fish", "git status") {
		t.Error("a script was read in the wrong language")
	}
}

func TestRulesKeepToTheirPlace(t *testing.T) {
	rules := []string{"sandboxed: git status [args]", "anywhere: git push", "tool: edit", "tool: shell", "tool: job"}
	for _, c := range []struct {
		q    Question
		want string
	}{
		{question(event.Auto, true, "shell", command("git status", "why"), rules...), "outside_sandbox"},
		{question(event.Auto, false, "shell", command("git status", ""), rules...), "no_sandbox"},
		{question(event.Auto, true, "shell", command("git push", "why"), rules...), "free"},
		{question(event.Ask, true, "shell", command("git push", ""), rules...), "confined"},
		{question(event.Plan, true, "shell", command("git push", ""), rules...), "deny"},
		{question(event.Ask, true, "job", `{"action":"write","command":"git push"}`, rules...), "mode+confined"},
		{question(event.Ask, true, "edit", `{}`, rules...), "confined"},
		{question(event.Plan, true, "edit", `{}`, rules...), "deny"},
	} {
		if got := describe(Decide(c.q)); got != c.want {
			t.Errorf("%s %s in %s: got %s, want %s", c.q.Tool.Name, c.q.Args, c.q.Mode, got, c.want)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, mode := range []event.Mode{event.Auto, event.Ask} {
		q := question(mode, true, "shell", command("go test ./... 2>&1 | tail -20", ""), "sandboxed: go test [args]")
		b.Run(string(mode), func(b *testing.B) {
			for b.Loop() {
				Decide(q)
			}
		})
	}
}
