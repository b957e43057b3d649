package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// notices gathers the licences of all that is linked into a target's binary.
func notices(t target) ([]byte, error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}	{{.Dir}}	{{$.Dir}}{{end}}{{end}}`
	packages, err := output(t.goCommand("list", "-deps", "-f", format, "./cmd/muyu"))
	if err != nil {
		return nil, err
	}
	parts, err := moduleLicences(string(packages))
	if err != nil {
		return nil, err
	}
	root, err := output(t.goCommand("env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	goRoot := strings.TrimSpace(string(root))
	// Homebrew keeps Go's licence one folder up.
	parts["Go and its standard library"] = append(licencesIn(goRoot), licencesIn(filepath.Dir(goRoot))...)
	parts["The dashboard's npm packages"] = []string{"services/ui/dist/licenses.md"}
	if t.os == "windows" {
		parts["The mingw-w64 runtime"] = []string{"/usr/share/doc/mingw-w64-common/copyright"}
	}
	return render(parts)
}

// moduleLicences takes a line for each package: its module, the module's folder and its own.
// A package may have a licence beside its module's.
func moduleLicences(packages string) (map[string][]string, error) {
	found := map[string][]string{}
	for line := range strings.Lines(packages) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			return nil, fmt.Errorf("go list printed %q", line)
		}
		module, top := fields[0], fields[1]
		for folder := fields[2]; len(folder) >= len(top); folder = filepath.Dir(folder) {
			found[module] = append(found[module], licencesIn(folder)...)
		}
	}
	return found, nil
}

func licencesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // render reports a part that has none
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if !entry.IsDir() && !strings.HasSuffix(name, ".GO") && slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, starts) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func render(parts map[string][]string) ([]byte, error) {
	text := bytes.NewBufferString("Muyu includes the work of others, under the terms below.\nIt also includes SQLite, which is in the public domain.\n")
	rule := strings.Repeat("=", 78)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if len(parts[name]) == 0 {
			return nil, fmt.Errorf("found no licence for %s, so it cannot be shipped", name)
		}
		fmt.Fprintf(text, "\n%s\n%s\n%s\n", rule, name, rule)
		for _, path := range slices.Compact(slices.Sorted(slices.Values(parts[name]))) {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(text, "\n%s\n", bytes.TrimRight(licence, "\r\n"))
		}
	}
	return text.Bytes(), nil
}
