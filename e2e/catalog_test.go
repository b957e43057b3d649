package e2e

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// withWork makes the stand-in a provider in the settings, whose key is in a variable that does not look secret.
func withWork(s *stack) *stack {
	s.env = append(s.env, "MUYU_BASE_URL=", "MUYU_API_KEY=", "MUYU_MODEL=", "WORK="+modelKey)
	return s.configure(fmt.Sprintf(`model = "big"
[providers.work]
base_url = "%[1]s/v1"
key_env = "WORK"
models.big = { id = "org/big", context = 50000, effort = "high", max_tokens = 99, prices = { input = 10, cached = 1, output = 100 } }
models.small = { protocol = "text", prices = { input = 2, output = 3 } }
[providers.any]
base_url = "%[1]s/v1"
key_env = "WORK"
`, s.model.URL))
}

func TestSessionChangesModel(t *testing.T) {
	s := withWork(newStack(t)).up()
	s.model.play(reply{raw: func(w http.ResponseWriter, _ *http.Request) { sendDelta(w, object{}, "stop") }}, runs("echo hi"))
	s.ok("run", "--mode", "full", "go")
	wantText(t, string(s.model.lastRequest().raw), `"model":"org/big"`, `"reasoning_effort":"high"`, `"max_tokens":99`)
	const cost = (36*10 + 64*1 + 10*100) / 1e6
	first := all[event.ModelReplied](s)[0]
	wantEqual(t, "recorded", fmt.Sprint(first.Model, first.Context, first.CostUSD), fmt.Sprint("work/big", 50000, cost))
	wantEqual(t, "cost of the empty reply", all[event.ModelFailed](s)[0].CostUSD, cost)

	s.ok("run", "--continue", "--model", "small", "more")
	wantText(t, string(s.model.lastRequest().raw), `"model":"small"`, `<<<SH>>>\necho hi\n<<<END_SH>>>`, `<<<SH_RESULT>>>\nhi\n`)
	wantText(t, s.fails("run", "--model", "huge", "go"), `no model named "huge"`, "work/big", "work/small", "any/NAME")
}

func TestModelsAreListed(t *testing.T) {
	s := withWork(newStack(t))
	s.model.serveAll(func(w http.ResponseWriter, r *http.Request) {
		wantEqual(t, "request", r.URL.Path+" "+r.Header.Get("Authorization"), "/v1/models Bearer "+modelKey)
		fmt.Fprint(w, `{"data":[{"id":"b"},{"id":"a\u001b[2J"}]}`)
	})
	s.up()
	list := s.ok("models")
	t.Log("\n" + list)
	wantText(t, strings.Join(strings.Fields(list), " "), "work/big native 50000 10, 1, 100 default", "work/small text - 2, 2, 3", "not set up", "DEEPSEEK_API_KEY")
	if offered := s.ok("models", "any"); !strings.Contains(offered, "any/b") || strings.Contains(offered, "\x1b") {
		t.Errorf("got %q", offered)
	}
	wantText(t, s.fails("models", "nobody"), `no provider named "nobody"`, "work")
}

func TestNoSecretIsLeftAfterARun(t *testing.T) {
	s := withWork(newStack(t)).up()
	s.model.play(runs("env"), reply{raw: refuse(500, "no thanks, "+modelKey)})
	shown := s.muyu("run", "--mode", "full", "go")
	wantEqual(t, "exit", shown.code, 0)
	wantText(t, s.model.lastRequest().last(), "PATH=")
	s.model.play(reply{raw: refuse(401, "Your key "+modelKey+" is invalid")})
	status, body := s.complete(object{"messages": hello})
	wantEqual(t, "status", status, http.StatusBadGateway)
	wantText(t, body, "correct WORK")

	places := map[string]string{
		"the terminal": shown.stdout + shown.stderr, "the port's error": body, "the events": s.ok("events"),
		"the list": s.ok("models", "--json"), "the request": string(s.model.lastRequest().raw),
		"the export": s.ok("sessions", "export", s.events("--type", "session.started")[0].Session),
	}
	for _, name := range services {
		for _, file := range []string{"cmdline", "environ"} {
			if content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.service(name).PID, file)); name+file != "adapterenviron" && runtime.GOOS == "linux" && !os.IsPermission(err) {
				s.must(err)
				places["the "+file+" of the "+name] = string(content)
			}
		}
	}
	for _, secret := range []string{modelKey, s.token(api.Owner)} {
		wantNowhereInHome(s, secret)
		for place, text := range places {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s", place, secret)
			}
		}
	}
}
