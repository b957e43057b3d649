package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

func (s *stack) set(values object) { do(s, api.SetSettings, api.SettingsChange{Values: values}) }

func (s *stack) settingsText(file string) string {
	text, err := os.ReadFile(s.home.Path(file))
	s.must(err)
	return string(text)
}

func TestNewSessionsFollowTheSettings(t *testing.T) {
	s := newStack(t).configure("# mine\r\nmode = 'auto' # why\r\n").up()
	s.set(object{"mode": "ask", "preset": "research", "budget.max_steps": 7})
	_, start := await[event.SessionStarted](s, s.session(""), 0)
	wantEqual(t, "the session", fmt.Sprint(start.Mode, " ", start.Preset, " ", start.Budget.Steps), "ask research 7")
	wantEqual(t, "the list's mode", do(s, api.ListSessions, api.ListRequest{}).Mode, event.Ask)
	wantEqual(t, "the file", s.settingsText("config.toml"),
		"# mine\r\nmode = \"ask\" # why\r\npreset = \"research\"\r\n\r\n[budget]\r\nmax_steps = 7\r\n")

	s.configure("mode = ask")
	wantText(t, do(s, api.ShowSettings, api.None{}).Problem, "line 1")
	s.kill("agent")
	_, start = await[event.SessionStarted](s, s.session(""), 0)
	wantEqual(t, "the preset while the file is broken", start.Preset, "research")
}

func TestProviderChangesDuringATurn(t *testing.T) {
	s, other := newStack(t), newModel(t)
	s.env = append(config.WithoutProvider(s.env), "FIRST="+modelKey, "SECOND="+modelKey)
	s.configure(fmt.Sprintf("model = 'first/m'\n[providers.first]\nbase_url = '%s/v1'\nkey_env = 'FIRST'", s.model.URL)).up()
	asked, gate := make(chan struct{}), make(chan struct{})
	s.model.answer(func(request) reply {
		close(asked)
		r := runs("echo key=$SECOND.")
		r.gate = gate
		return r
	})
	session := s.session(event.Full)
	s.say(session, "go")
	<-asked
	s.set(object{"model": "second/m", "providers.second.base_url": other.URL + "/v1", "providers.second.key_env": "SECOND", "adapter.max_tokens": 77})
	close(gate)
	await[event.TurnFinished](s, session, 0)
	wantEqual(t, "requests to the first", len(s.model.requests()), 1)
	wantText(t, other.lastRequest().last(), "key=.")
	wantText(t, string(other.lastRequest().raw), `"max_tokens":77`)
}

func TestWebToolsFollowAnEditor(t *testing.T) {
	s := newStack(t).up()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", r.UserAgent()) }))
	defer site.Close()
	wantText(t, s.tool("web_fetch", object{"url": site.URL}).Output, "web.allow_hosts")
	s.configure(fmt.Sprintf("[web]\nuser_agent = 'Mine'\nallow_hosts = [%q]\n[undo]\nstore_mb = 5", site.Listener.Addr()))
	wantText(t, s.tool("web_fetch", object{"url": site.URL}).Output, "hello Mine")
	wantEqual(t, "what waits for a restart", fmt.Sprint(do(s, api.ShowSettings, api.None{}).Restart), "[undo]")
}

func TestRefusedSaveChangesNothing(t *testing.T) {
	s := newStack(t).configure("# first").up()
	refuse := func(file, text, version string, code api.Code, want string) {
		t.Helper()
		_, err := api.SaveSettingsFile.Call(s.ctx(), s.conn(), api.SettingsSave{File: file, Text: text, Version: version})
		wantEqual(t, "refused as "+string(code), api.Is(err, code), true)
		wantText(t, fmt.Sprint(err), want)
	}
	version := do(s, api.ReadSettingsFile, api.SettingsFileRef{File: "config.toml"}).Version
	none := do(s, api.ReadSettingsFile, api.SettingsFileRef{File: "mcp.json"}).Version
	refuse("config.toml", "[adapter]\nretries = 99", version, api.Invalid, "line 2: adapter.retries is 99")
	refuse("config.toml", "\npreset = 'gone'", version, api.Invalid, `line 2: preset is "gone"`)
	refuse("mcp.json", "{\n,}", none, api.Invalid, "line 2")
	refuse("mcp.json", `{"mcpServers":{"a":{}}}`, none, api.Invalid, "mcpServers.a")
	refuse("presets/mine.toml", "tool = []", none, api.Invalid, `line 1: unknown key "tool"`)
	refuse("secret", "x", none, api.Invalid, "must be config.toml")
	refuse("presets/../config.toml", "", version, api.Invalid, "must be config.toml")
	s.configure("# an editor's")
	refuse("config.toml", "mode = 'ask'", version, api.Conflict, "has changed")
	wantEqual(t, "the file", s.settingsText("config.toml"), "# an editor's")

	for _, path := range []string{"/api/settings", "/api/settings/file?file=mcp.json"} {
		r := s.request("ui", http.MethodGet, path, nil)
		r.Header.Set("Authorization", "Bearer "+s.token(api.Read))
		status, _ := s.fetch(r)
		wantEqual(t, path+" with a read token", status, http.StatusForbidden)
	}
}

func TestNewHookJudgesAnOldSession(t *testing.T) {
	s := newStack(t).up()
	session := s.session(event.Full)
	s.configure("[[hooks]]\nname = 'late'\ncommand = ['no-such-program']")
	s.model.play(runs("echo hi"))
	s.say(session, "go")
	await[event.TurnFinished](s, session, 0)
	wantEqual(t, "the outcome", string(all[event.ToolFinished](s)[0].Outcome), "denied")
}
