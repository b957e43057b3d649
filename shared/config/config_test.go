package config

import (
	"slices"
	"strings"
	"testing"
)

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "mode = \"ask\"\n[ports]\nui = 9000\n"
	for _, text := range []string{clean, strings.ReplaceAll(clean, "\n", "\n\n"), strings.ToUpper(clean)} {
		cfg := Default("")
		if err := cfg.parse([]byte(text)); err != nil || cfg.Mode != "ask" || cfg.Ports.UI != 9000 || cfg.Ports.Bus != 8893 {
			t.Errorf("%q: %v, %+v", text, err, cfg)
		}
	}
}

func TestBrokenFileNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n[ports]\nweb = 1":       `line 3: unknown key "ports.web"`,
		"mode = ask":               "line 1:",
		"mode = \"yolo\"":          `mode "yolo" is unknown`,
		"[ports]\nui = 70000":      "ports.ui is 70000, but must be from 0 to 65535",
		"[ports]\nui = \"80\"":     "line 2: ports.ui has a value of the wrong type",
		"[adapter]\nretries = -1":  "adapter.retries is -1",
		"log = \"x\"\nhome = \"\"": `unknown key "log"`,
	} {
		cfg := Default("")
		if err := cfg.parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOnlyProviderVariablesAreTakenOut(t *testing.T) {
	got := WithoutProvider([]string{"PATH=/bin", "DEEPSEEK_API_KEY=k", "Muyu_Api_Key=k", "MUYU_HOME=/h"})
	if !slices.Equal(got, []string{"PATH=/bin", "MUYU_HOME=/h"}) {
		t.Errorf("got %v", got)
	}
}
