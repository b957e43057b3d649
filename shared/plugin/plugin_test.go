package plugin

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func read(t *testing.T, text string) (Manifest, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Plugin.TOML"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadManifest(dir)
}

func TestManifestAsPeopleSaveIt(t *testing.T) {
	m, err := read(t, "\ufeff\r\nName = 'Demo'\r\nmuyu = 'v0.1'\r\nos = ['macOS']\r\n[workers.w]\r\ncommand = ['w']\r\ntools.t = {description = 'd', effect = 'READ'}\r\n")
	if err != nil || m.Name != "demo" || m.OS[0] != "darwin" || m.Workers["w"].Tools["t"].Effect != "read" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBadManifestsNameTheCause(t *testing.T) {
	const named, worker = "name = 'a'\n", "name = 'a'\n[workers.w]\ncommand = ['w']\n"
	for text, want := range map[string]string{
		"": "plugin name", "name = '../a'": "plugin name", "name = 'a__b'": "plugin name", "name = 'MCP'": "taken", "name = ": "line 1",
		named + "wokers = 1":                                            `line 2: unknown key "wokers"`,
		named + "muyu = 'new'":                                          "oldest version",
		named + "os = ['amiga']":                                        "amiga",
		named + "ports = [70000]":                                       "70000",
		named + "skills = '..'":                                         "inside the plugin",
		named + "presets = 'absent'":                                    "inside the plugin",
		named + "[[install]]":                                           "install step 1 needs a command",
		named + "[workers.w]\ncommand = 'w'":                            "line 3",
		named + "[servers.s]":                                           `"command" or a "url"`,
		named + "[subscribers.s]\ncommand = ['s']":                      "needs types",
		named + "[subscribers.s]\ncommand = ['s']\ntypes = 'turn.over'": "turn.over",
		worker:                  "no tools",
		worker + "tools.t = {}": "needs a description",
		worker + "tools.t = {description = 'd', effect = 'none'}":          "read, net, write or exec",
		worker + "tools.t = {description = 'd', schema.required = 1}":      "no JSON Schema",
		worker + "tools.t.schema" + strings.Repeat(".not", 9000) + " = {}": "more than 64 deep",
		worker + "tools.t = {description = 'd', schema.maximum = inf}":     "no JSON Schema",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestExpansionTakesValuesAsTheyAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		around, value := rapid.StringMatching(`[a-z$} 木]*`).Draw(t, "around"), rapid.StringMatching(`(\$\{A\}|[a-z${}])*`).Draw(t, "value")
		e := Expander{Own: map[string]string{"A": value}}
		if got := e.Text(around + "${A}" + around + "${NOT_SET_HERE:-d}"); got != around+value+around+"d" || e.Err != nil {
			t.Fatalf("got %q, %v", got, e.Err)
		}
	})
}

// FuzzManifest holds that what passes the check is safe to use, and comes back whole from its record.
func FuzzManifest(f *testing.F) {
	f.Add("name = 'A'\nmuyu = 'v0.1'\nos = ['macOS']\nports = [1]\nskills = '.'\n[[install]]\ncommand = ['${A:-a}']\nenv.B = '${PLUGIN_ROOT}'\n" +
		"[workers.w]\ncommand = ['w']\ntools.t = {description = 'd', effect = 'READ', schema.properties.n = {type = 'number', maximum = 1.5}}\n" +
		"[servers.s]\nurl = 'u'\nheaders.H = 'h'\n[subscribers.s]\ncommand = ['s']\ntypes = 'turn.*'\n")
	f.Add("name = 'a'\n[workers.w]\ncommand = ['w']\ntools.t = {description = 'd', schema.default = 1979-05-27, schema.'$ref' = '#/properties'}\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(dir, ManifestFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := ReadManifest(dir)
		if err != nil {
			return
		}
		p, back := Installed{Manifest: m}, Installed{}
		if err := json.Unmarshal(event.JSON(p), &back); err != nil || !reflect.DeepEqual(back.Summary(), p.Summary()) {
			t.Fatalf("%+v came back as %+v, %v", p, back, err)
		}
		if !filepath.IsLocal(filepath.Join(m.Name, m.Skills)) || !filepath.IsLocal(filepath.Join(m.Name, m.Presets)) {
			t.Fatalf("%+v leaves its folder", m)
		}
		for _, w := range back.Workers {
			if command := new(Expander).Command(w.Args(), dir, nil, w.Env); len(command.Args) == 0 {
				t.Fatalf("%+v runs nothing", w)
			}
			for name, tool := range w.Tools {
				schema, err := tool.Validator()
				if err != nil || !event.ValidName(m.ToolPrefix()+name) {
					t.Fatalf("tool %q: %v", name, err)
				}
				_ = schema.Validate(map[string]any{"n": 1}) // it must end
			}
		}
	})
}
