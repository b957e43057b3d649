// Command release builds, from the repository's root, the files that users download.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const mingw = "x86_64-w64-mingw32-gcc"

type target struct{ os, arch string }

func main() {
	out := flag.String("out", "dist", "the folder to write in")
	windows := flag.Bool("windows", runtime.GOOS == "linux", "build for Windows too, with mingw-w64 and NSIS")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*out, *windows); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string, windows bool) error {
	targets := []target{{runtime.GOOS, runtime.GOARCH}}
	if windows {
		targets = append(targets, target{"windows", "amd64"})
		for _, program := range []string{mingw, "makensis"} {
			if _, err := exec.LookPath(program); err != nil {
				return fmt.Errorf("%s is missing; install gcc-mingw-w64-x86-64 and nsis, or pass -windows=false", program)
			}
		}
	}
	work, err := os.MkdirTemp("", "muyu-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for _, t := range targets {
		if err := t.stage(filepath.Join(work, t.os)); err != nil {
			return err
		}
	}
	var built struct{ Version string }
	said, err := output(exec.Command(filepath.Join(work, runtime.GOOS, "muyu"), "version", "--json"))
	if err != nil {
		return err
	}
	if err := errors.Join(json.Unmarshal(said, &built), os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	var files []string
	for _, t := range targets {
		made, err := t.pack(filepath.Join(work, t.os), out, built.Version)
		if err != nil {
			return err
		}
		files = append(files, made...)
	}
	return writeSums(out, files)
}

// goCommand ignores go.work, so that the release has the versions that `go install` gets.
func (t target) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=1", "GOOS="+t.os, "GOARCH="+t.arch)
	if t.os == "windows" {
		cmd.Env = append(cmd.Env, "CC="+mingw)
	}
	return cmd
}

// stage fills a folder with what the user gets.
func (t target) stage(folder string) error {
	log.Printf("building for %s/%s", t.os, t.arch)
	if _, err := output(t.goCommand("build", "-trimpath", "-ldflags=-s -w", "-o", folder+"/", "./cmd/muyu")); err != nil {
		return err
	}
	tracked, err := output(exec.Command("git", "ls-files", "-z", "README*.md", "CHANGELOG.md", "LICENSE", "docs", "examples", ":!docs/*.go"))
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(string(tracked), func(r rune) bool { return r == 0 }) {
		if err := copyFile(name, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	text, err := notices(t)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "THIRD-PARTY-NOTICES.txt"), text, 0o644)
}

func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, content, info.Mode()))
}

// writeSums writes what `sha256sum -c` reads.
func writeSums(out string, files []string) error {
	var sums []byte
	for _, name := range files {
		content, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Printf("%s (%.1f MB)\n", filepath.Join(out, name), float64(len(content))/1e6)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return out, nil
}
