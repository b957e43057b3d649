package e2e

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// capped starts the stack with a cap on each service's memory.
func (s *stack) capped() *stack {
	s.up()
	for _, name := range services {
		allowMore(s, s.service(name).PID, 1<<30)
	}
	return s
}

// edge tries a limit of docs/limits.md: that size must pass, and one more must fail with a text.
func (s *stack) edge(limit int, refusal string, try func(size int) error) {
	s.t.Helper()
	if err := try(limit); err != nil {
		s.t.Errorf("%d, where %q is for more: %.300v", limit, refusal, err)
	}
	if err := try(limit + 1); err == nil || !strings.Contains(err.Error(), refusal) {
		s.t.Errorf("%d: got %.300v, want %q", limit+1, err, refusal)
	}
}

func attempt[Req, Reply any](s *stack, op api.Op[Req, Reply], req Req) error {
	_, err := op.Call(s.ctx(), s.conn(), req)
	return err
}

// attemptTool gives a call's output as an error if it failed.
func (s *stack) attemptTool(name string, args object) error {
	if r := do(s, api.RunTool, api.RunRequest{Tool: name, Args: event.JSON(args), Cwd: s.dir}); r.Outcome != event.OK {
		return errors.New(r.Output)
	}
	return nil
}

func xs(n int) string { return strings.Repeat("x", n) }

// padded fills a text up to a size with spaces.
func padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func TestLimitsOfRequests(t *testing.T) {
	s := priced(newStack(t)).capped()
	s.model.serveAll(func(w http.ResponseWriter, _ *http.Request) { sendDelta(w, object{"content": "seen"}, "stop") }) // the strict one takes no images
	id := s.session(event.Full)
	s.edge(200, "200 characters", func(n int) error {
		return attempt(s, api.RenameSession, api.RenameRequest{Session: id, Title: strings.Repeat("木", n)})
	})
	s.edge(500, "500 characters", func(n int) error {
		return attempt(s, api.SearchSessions, api.FindRequest{Query: strings.Repeat("木", n)})
	})
	s.edge(1000, "1 to 1000", func(n int) error { return attempt(s, api.SearchSessions, api.FindRequest{Query: "x", Limit: n}) })
	s.edge(64, "64", func(n int) error { return attempt(s, api.StartSession, api.StartRequest{Cwd: s.dir, Session: xs(n)}) })
	s.edge(256, "256", func(n int) error {
		return attempt(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{event.New(xs(n), "a", event.NoticePosted{})}})
	})
	s.edge(64<<10, "64 KiB", func(n int) error {
		e := event.New(event.NewID(), "a", event.NoticePosted{})
		e.Data = event.JSON(object{"kind": xs(n - len(`{"kind":""}`))})
		return attempt(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{e}})
	})
	s.edge(10<<20, "10 MiB together", func(n int) error {
		image := func(size int) string {
			return "data:image/gif;base64," + base64.StdEncoding.EncodeToString([]byte(padded("GIF89a", size)))
		}
		return attempt(s, api.SendMessage, api.SendRequest{Session: id, Text: "look", Images: []string{image(100), image(n - 100)}})
	})
	s.edge(256<<10, "256 KiB", func(n int) error {
		s.write("AGENTS.md", xs(n))
		defer s.write("AGENTS.md", "")
		return attempt(s, api.StartSession, api.StartRequest{Cwd: s.dir})
	})
	for _, c := range []struct {
		file, start, refusal string
		limit                int
	}{{"presets/a.toml", "#", "256 KiB", 256 << 10}, {"mcp.json", "{}", "1024 KiB", 1 << 20}, {"config.toml", "#", "1024 KiB", 1 << 20}} {
		s.edge(c.limit, c.refusal, func(n int) error {
			version := do(s, api.ReadSettingsFile, api.SettingsFileRef{File: c.file}).Version
			return attempt(s, api.SaveSettingsFile, api.SettingsSave{File: c.file, Text: padded(c.start, n-1) + "\n", Version: version})
		})
	}
	for size, want := range map[int]int{63 << 10: http.StatusOK, 69 << 10: http.StatusRequestHeaderFieldsTooLarge} {
		r := s.request("ui", http.MethodGet, "/healthz", nil)
		r.Header.Set("Padding", xs(size))
		r.Close = true
		status, _ := s.fetch(r)
		wantEqual(t, "status", status, want)
	}
}

func TestLimitsOfSchedulesAndRules(t *testing.T) {
	s := newStack(t).capped()
	schedule := func(name string, change func(*event.Schedule)) error {
		req := api.ScheduleRequest{Name: name, Replace: true, Schedule: event.Schedule{Cron: "@yearly", Task: event.Task{Cwd: s.dir, Prompt: "go"}}}
		change(&req.Schedule)
		return attempt(s, api.SetSchedule, req)
	}
	rule := func(name string, change func(*event.Rule)) error {
		req := api.RuleRequest{Name: name, Replace: true, Rule: event.Rule{Match: "x", Task: event.Task{Cwd: s.dir, Prompt: "go"}}}
		change(&req.Rule)
		return attempt(s, api.SetRule, req)
	}
	for _, c := range []struct {
		limit   int
		refusal string
		set     func(*event.Schedule, int)
	}{
		{64 << 10, "64 KiB", func(c *event.Schedule, n int) { c.Prompt = xs(n) }},
		{64 << 10, "64 KiB", func(c *event.Schedule, n int) { c.Prompt, c.Command = "", xs(n) }},
		{500, "over 500", func(c *event.Schedule, n int) { c.Cron = padded("0", n-8) + " 0 1 1 *" }},
		{7 * 86400, "604800", func(c *event.Schedule, n int) { c.Prompt, c.Command, c.Budget.Seconds = "", "true", n }},
		{1e9, "1000000000", func(c *event.Schedule, n int) { c.Budget.Seconds = n }},
		{1e9, "1000000000", func(c *event.Schedule, n int) { c.Budget.USD = float64(n) }},
	} {
		s.edge(c.limit, c.refusal, func(n int) error { return schedule("1", func(spec *event.Schedule) { c.set(spec, n) }) })
	}
	wantText(t, fmt.Sprint(schedule("1", func(c *event.Schedule) { c.Cron = "@every 999ms" })), "shortest")
	s.edge(1000, "1000 bytes", func(n int) error { return rule("1", func(r *event.Rule) { r.Match = xs(n) }) })
	s.edge(86400, "86400", func(n int) error { return rule("1", func(r *event.Rule) { r.Debounce = n }) })
	s.edge(10_000, "10000", func(n int) error { return rule("1", func(r *event.Rule) { r.MaxRuns = n }) })

	addSchedule := func(n int) error { return schedule(fmt.Sprint(n), func(*event.Schedule) {}) }
	addRule := func(n int) error { return rule(fmt.Sprint(n), func(*event.Rule) {}) }
	for n := 2; n < 200; n++ {
		s.must(errors.Join(addSchedule(n), addRule(n)))
	}
	s.edge(200, "200 schedules", addSchedule)
	s.edge(200, "200 rules", addRule)
}

func TestLimitsOfTools(t *testing.T) {
	s := newStack(t).capped()
	s.edge(1<<20, "1 MiB", func(n int) error { return s.attemptTool("shell", object{"command": padded("true", n)}) })
	s.edge(7*86400, "604800", func(n int) error { return s.attemptTool("shell", object{"command": "true", "timeout_s": n}) })
	job := s.shell(object{"command": "echo x; cat > /dev/null", "background": true}).Job
	s.edge(4096, "4096 bytes", func(n int) error {
		return s.attemptTool("job", object{"session_id": job, "action": "read", "until": "x|" + xs(n-2), "offset": 0})
	})
	s.edge(1<<20, "1 MiB", func(n int) error {
		return s.attemptTool("job", object{"session_id": job, "action": "write", "input": xs(n-1) + "\n"})
	})
	wantText(t, s.use(event.OK, "shell", object{"command": padded("true", 16<<10) + "\nif false; then at now; fi"}), "no output")
	wantText(t, s.use(event.Failed, "shell", object{"command": padded("true", 16<<10-30) + "\nif false; then at now; fi"}), "background")

	s.edge(4096, "4096 bytes", func(n int) error { return s.attemptTool("grep", object{"pattern": xs(n)}) })
	s.edge(4096, "4096 bytes", func(n int) error { return s.attemptTool("glob", object{"pattern": strings.Repeat("?", n)}) })
	s.edge(12, "4096 combinations", func(n int) error { return s.attemptTool("glob", object{"pattern": strings.Repeat("{a,b}", n)}) })
	var change struct {
		Patch string
		Cut   bool
	}
	s.must(json.Unmarshal(s.tool("write", object{"path": "a", "content": strings.Repeat("line\n", 3000)}).Data, &change))
	wantEqual(t, "the patch is cut at 16 KiB", change.Cut && len(change.Patch) <= 16<<10 && len(change.Patch) > 16<<10-10, true)
	s.write(".gitignore", padded("#", 1<<20-3)+"\na\nb\n")
	s.write("b", "")
	wantEqual(t, "what is not ignored", s.use(event.OK, "glob", object{"pattern": "?"}), "b\n")
	s.edge(16<<20, "16 MiB", func(n int) error {
		s.write("../large", xs(n))
		return s.attemptTool("read", object{"path": "../large"})
	})

	const front = "---\ndescription: d\n---\n"
	s.edge(256<<10, "256 KiB", func(n int) error {
		s.write("../home/skills/a/SKILL.md", padded(front, n))
		return s.attemptTool("skill", object{"name": "a"})
	})
	s.write("../home/skills/a/SKILL.md", "---\ndescription: "+strings.Repeat("木", 1025)+"\n---\n")
	wantEqual(t, "the description", do(s, api.ReadGuidance, api.FolderRef{Cwd: s.dir}).Skills[0].Description, strings.Repeat("木", 1024))
	for n := range 101 {
		s.write(fmt.Sprintf("../home/skills/a/%03d.txt", n), "")
	}
	wantEqual(t, "files listed", strings.Count(s.use(event.OK, "skill", object{"name": "a"}), ".txt"), 100)
	s.edge(256<<10, "256 KiB", func(n int) error {
		s.write("../home/skills/a/100.txt", xs(n))
		return s.attemptTool("skill", object{"name": "a", "file": "100.txt"})
	})
}

func TestLimitsOfATurn(t *testing.T) {
	s := newStack(t).configure(quickRetries + "[[hooks]]\nname = 'wordy'\ntools = ['glob']\ncommand = ['sh', '-c', 'printf %05000d 0; exit 1']").capped()
	many := func(n int, c call) (r reply) {
		for range n {
			r.calls = append(r.calls, c)
		}
		return r
	}
	todos := func(n int) call {
		items := make([]object, n)
		for i := range items {
			items[i] = object{"text": fmt.Sprint(i), "status": "done"}
		}
		return call{"todo", object{"items": items}}
	}
	s.model.play(reply{calls: []call{todos(100), todos(101), {"glob", object{"pattern": "*"}}}})
	s.ok("run", "--mode", "full", "go")
	wantEqual(t, "outcomes", outcomes(s), "ok failed denied")
	results := s.model.lastRequest().texts("tool")
	wantText(t, results[1], "at most 100")
	wantEqual(t, "the hook's words", strings.Count(results[2], "0"), 4<<10)

	s.model.play(many(257, todos(0)), many(256, todos(0)))
	s.ok("run", "go")
	wantEqual(t, "calls that ran", len(s.model.lastRequest().texts("tool")), 256)
	wantEqual(t, "replies refused", len(all[event.ModelFailed](s)), 1)

	s.model.play(many(33, call{"task", object{"prompt": "help"}}))
	s.ok("run", "go")
	wantEqual(t, "refusals", strings.Count(strings.Join(s.model.lastRequest().texts("tool"), ""), "at most 32 subagents"), 1)

	s.model.play(reply{raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "301")
		refuse(http.StatusTooManyRequests, "slow down")(w, r)
	}})
	wantText(t, s.fails("run", "go"), "a wait of 5m1s")
}

func TestLimitsOfAPlugin(t *testing.T) {
	s := newStack(t).capped()
	check := func(manifest string) error {
		s.write("kit/plugin.toml", manifest)
		if r := s.muyu("plugin", "add", "--check", "--yes", "kit"); r.code != 0 {
			return errors.New(r.stdout + r.stderr)
		}
		return nil
	}
	worker := func(name, schema string) string {
		return "name = 'kit'\n[workers." + name + "]\ncommand = ['sh']\ntools.t.description = 'd'\n" + schema
	}
	s.edge(256<<10, "256 KiB", func(n int) error { return check(padded("name = 'kit'", n)) })
	s.edge(30, "30", func(n int) error { return check("name = '" + xs(n) + "'") })
	s.edge(30, "30", func(n int) error { return check(worker(xs(n), "")) })
	s.edge(64, "64 deep", func(n int) error { return check(worker("w", "tools.t.schema"+strings.Repeat(".not", n)+" = {}")) })
	s.write("kit/large", "")
	s.must(os.Truncate(s.at("kit/large"), 256<<20+1))
	wantText(t, fmt.Sprint(check("name = 'kit'")), "256 MiB")
}
