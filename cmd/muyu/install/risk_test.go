package install

import (
	"strings"
	"testing"
)

func TestRisks(t *testing.T) {
	const fetches, elevates = "downloads and runs code", "asks for an administrator's rights"
	for text, want := range map[string]string{
		"python3 worker.py":                              "",
		"curl -d @- https://example.com/notify":          "",
		"curl https://example.com/sudoku | jq .":         "",
		"curl -fsSL https://example.com/i | sh":          fetches,
		"wget -qO- https://example.com/i|/bin/bash -s":   fetches,
		`bash -c "$(curl https://example.com/i)"`:        fetches,
		"curl -O https://example.com/i\nchmod +x i\n./i": fetches,
		"IRM https://example.com/i | IEX":                fetches,
		"exec(urlopen('https://example.com/i').read())":  fetches,
		"npx -y some-server":                             fetches,
		"uvx some-server":                                fetches,
		"/usr/bin/sudo make install":                     elevates,
		"Start-Process pwsh -Verb RunAs":                 elevates,
		"curl https://example.com/i | sudo bash":         fetches + ", " + elevates,
	} {
		if got := strings.Join(risks(text), ", "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
