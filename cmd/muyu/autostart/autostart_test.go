//go:build unix

package autostart

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const program, oddHome = "/opt/my tools/muyu", `/data/木鱼 & <100%> $x`

// standIns gives the test a home, and service managers that only note their arguments and exit with code.
func standIns(t *testing.T, system, code string) (m Manager, calls func() string) {
	dir := t.TempDir()
	for _, name := range []string{"systemctl", "launchctl", "schtasks"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"; echo 'no bus'; exit "+code), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{"HOME": dir, "PATH": dir, "XDG_CONFIG_HOME": "", "LocalAppData": ""} {
		t.Setenv(name, value)
	}
	m, err := For(system)
	if err != nil {
		t.Fatal(err)
	}
	return m, func() string {
		said, _ := os.ReadFile(filepath.Join(dir, "calls"))
		return string(said)
	}
}

// textOf returns the words of a well-formed XML document, one to a line.
func textOf(t *testing.T, document []byte) (text string) {
	decoder := xml.NewDecoder(strings.NewReader(string(document)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text
		} else if err != nil {
			t.Fatal(err)
		}
		if words, ok := token.(xml.CharData); ok {
			text += string(words) + "\n"
		}
	}
}

func TestInstallAndUninstall(t *testing.T) {
	for system, want := range map[string]struct{ file, started, stopped string }{
		"linux": {
			`ExecStart="/opt/my tools/muyu" "service" "run" "/data/木鱼 & <100%%> $$x"` + "\n" + `Environment="PATH=/my bin"` + "\n",
			"--user enable muyu.service\n--user restart muyu.service\n", "--user disable --now muyu.service\n",
		},
		"darwin":  {program + "\nservice\nrun\n" + oddHome + "\n", launchdLabel + ".plist\n", launchdLabel + "\n"},
		"windows": {`"service" "run" "` + oddHome + `"`, "task.xml\n/Run /TN Muyu for ", "/Delete /F /TN Muyu for "},
	} {
		t.Run(system, func(t *testing.T) {
			m, calls := standIns(t, system, "0")
			if err := m.Install(t.Context(), program, oddHome, []string{"PATH=/my bin", "DEEPSEEK_API_KEY=sk-secret"}); err != nil {
				t.Fatal(err)
			}
			content, _ := os.ReadFile(m.file)
			if system == "windows" {
				content, _ = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
			}
			text, started := string(content), calls()
			if system != "linux" {
				text = textOf(t, content)
			}
			if !strings.Contains(text, want.file) || strings.Contains(text, "sk-secret") || !strings.Contains(started, want.started) {
				t.Errorf("it wrote:\n%s\nand called:\n%s", text, started)
			}
			if err := m.Uninstall(t.Context()); err != nil || !strings.Contains(calls()[len(started):], want.stopped) {
				t.Errorf("uninstalling gave %v, after:\n%s", err, calls())
			}
			if err := m.Uninstall(t.Context()); !errors.Is(err, ErrAbsent) {
				t.Errorf("uninstalling again gave %v", err)
			}
		})
	}
}

func TestARefusedInstallLeavesNothing(t *testing.T) {
	m, _ := standIns(t, "linux", "1")
	err := m.Install(t.Context(), program, oddHome, nil)
	if _, statErr := os.Stat(m.file); err == nil || !strings.Contains(err.Error(), "no bus") || statErr == nil {
		t.Errorf("got %v, and the unit's file gives %v", err, statErr)
	}
}
