package config

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestSetKeepsTheRestOfTheText(t *testing.T) {
	for _, c := range []struct {
		text, key string
		value     any
		want      string
	}{
		{"", "mode", "ask", "mode = \"ask\"\n"},
		{"MODE='auto'  # mine", "mode", "ask", "MODE = \"ask\"  # mine\n"},
		{"# web\n[web]\n", "mode", "ask", "mode = \"ask\"\n# web\n[web]\n"},
		{"model = 'm' # a\n\n[web]\n", "mode", "ask", "model = 'm' # a\nmode = \"ask\"\n\n[web]\n"},
		{"[web] # w\n\n[undo]\n", "web.max_redirects", 1, "[web] # w\nmax_redirects = 1\n\n[undo]\n"},
		{"web.engines = [\n 'a',\n]\n", "web.max_redirects", 1, "web.engines = [\n 'a',\n]\nweb.max_redirects = 1\n"},
		{"[web]\n'engines' = [\n 'a',\n] # e\n", "web.engines", []any{"b"}, "[web]\n'engines' = [\"b\"] # e\n"},
		{"mode = 'ask'\n", "budget.max_usd", 0.5, "mode = 'ask'\n\n[budget]\nmax_usd = 0.5\n"},
		{"[providers.a]\nid = 1\n", "providers.b.id", 2, "[providers.a]\nid = 1\n\n[providers.b]\nid = 2\n"},
		{"a = 1\n  mode = 'ask'\nb = 2\n", "mode", nil, "a = 1\nb = 2\n"},
		{"mode = 'ask' # why\n", "mode", nil, "# why\n"},
		{"a = '''\nmode = 1\n'''\n", "mode", nil, "a = '''\nmode = 1\n'''\n"},
		{"web = { max_redirects = 1 }", "web.max_redirects", 2, "error: web is written as one value"},
		{"[web]", "web", 2, "error: web is a section"},
		{"", "web", map[string]any{}, "error: web cannot take an object"},
		{"", "a = 1\nmode", "ask", `error: "a = 1\nmode" is not a key`},
	} {
		got, err := Set([]byte(c.text), c.key, c.value)
		if err == nil && string(got) != c.want || err != nil && !strings.HasPrefix("error: "+err.Error(), c.want) || err != nil && !strings.HasPrefix(c.want, "error") {
			t.Errorf("%s in %q: got %q, %v; want %q", c.key, c.text, got, err, c.want)
		}
	}
}

func TestSetChangesOneValueAndNoComment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(rapid.SampledFrom([]string{
			"# 1\n# 2", "model = 'm' # 1\n[web] # 2\n", "# 1\nweb.max_redirects = 1 # 2\n[budget]\nmax_steps = 2", "[BUDGET] # 1\n# 2\n[[hooks]]\nname = 'h'\ncommand = ['c']",
		}).Draw(t, "text"))
		read := func() map[string]any {
			cfg, err := Parse("", text)
			values, valuesErr := cfg.Values()
			if err != nil || valuesErr != nil || !strings.Contains(string(text), "# 1") || !strings.Contains(string(text), "# 2") {
				t.Fatalf("%s: %v, %v", text, err, valuesErr)
			}
			return values
		}
		defaults, _ := Default("").Values()
		want := read()
		for range 6 {
			key := rapid.SampledFrom([]string{"model", "preset", "web.max_redirects", "budget.max_steps", "budget.max_repeats", "adapter.retries"}).Draw(t, "key")
			var value any = rapid.Int64Range(0, 20).Draw(t, "number")
			if !strings.Contains(key, ".") {
				value = rapid.String().Draw(t, "string")
			}
			if want[key] = value; rapid.Bool().Draw(t, "remove") {
				value, want[key] = nil, defaults[key]
			}
			var err error
			if text, err = Set(text, key, value); err != nil {
				t.Fatal(err)
			}
			if got := read(); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s: got %v, want %v", text, got, want)
			}
		}
	})
}

func TestWrongValueNamesItsLine(t *testing.T) {
	_, err := Parse("", []byte("\nmode = 'yolo'\n[budget]\nmax_usd = nan\n[providers.work]\n[web]\nengines = ['google']"))
	for line, key := range map[int]string{2: "mode", 4: "budget.max_usd", 5: "providers.work.base_url", 7: "web.engines"} {
		if want := fmt.Sprintf("line %d: %s ", line, key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// flat gives a TOML text's values by dotted key, as the library reads them. It is nil for a text
// that is not TOML, or in which a dotted key in lower case could mean more than one thing.
func flat(text []byte) map[string]string {
	var tree map[string]any
	if toml.Unmarshal(text, &tree) != nil {
		return nil
	}
	values, plain := map[string]string{}, true
	var walk func(prefix string, table map[string]any)
	walk = func(prefix string, table map[string]any) {
		for key, value := range table {
			plain = plain && key != "" && key == strings.ToLower(key) && !strings.Contains(key, ".")
			if inner, ok := value.(map[string]any); ok {
				walk(prefix+key+".", inner)
			} else {
				values[prefix+key] = fmt.Sprintf("%T %[1]v", value)
			}
		}
	}
	if walk("", tree); !plain {
		return nil
	}
	return values
}

// An edit is refused, or leaves TOML in which that key alone has changed.
func FuzzSet(f *testing.F) {
	for _, text := range []string{
		"", "mode = 'ask' # why\n[web] # w\nengines = [\n 'a',\n]", "web.a = 1\n[budget]\nb = '''\nx\n'''\n", "[web.a.b]\nc = { d = 1 }\n", "[[hooks]]\nname = 'h'\n",
	} {
		for _, key := range []string{"mode", "web", "web.a", "web.engines", "web.a.c", "hooks.name", "web..a"} {
			f.Add(text, key, "木\x7f\"", key == "mode")
		}
	}
	f.Fuzz(func(t *testing.T, text, key, value string, remove bool) {
		_, _ = Parse("", []byte(text)) // it must only return
		want := flat([]byte(text))
		var to any = strings.ToValidUTF8(value, "")
		if remove {
			to = nil
		}
		edited, err := Set([]byte(text), key, to)
		if err != nil || want == nil {
			return
		}
		if want[strings.ToLower(key)] = fmt.Sprint("string ", to); remove {
			delete(want, strings.ToLower(key))
		}
		if got := flat(edited); !reflect.DeepEqual(got, want) {
			t.Errorf("%q became %q: got %v, want %v", text, edited, got, want)
		}
	})
}
