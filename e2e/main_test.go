// Package e2e tests Muyu through the real binary, with real NATS, SQLite and
// shells. Only the model and outside sites are stand-ins.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/muyu-harness/muyu/shared/config"
)

// patience is how long a test waits for something that must happen.
const patience = 60 * time.Second

// binary is the path of muyu, built once for all tests.
var binary string

// builtVariable gives that path to a test that is run again in a process of its own.
const builtVariable = "TEST_BUILT_MUYU"

func TestMain(m *testing.M) {
	if route, isNode := os.LookupEnv("NATS_NODE_ROUTE"); isNode {
		natsNode(route)
		return
	}
	if binary = os.Getenv(builtVariable); binary != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "muyu-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "../cmd/muyu")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	if binary, err = exec.LookPath(filepath.Join(dir, "muyu")); err != nil {
		panic(err)
	}
	m.Run()
}

// isolated is the environment that gives a test a home and free ports of its own.
func isolated(home string) []string {
	env := []string{"MUYU_HOME=" + home, "PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH")}
	for _, service := range []string{"bus", "adapter", "agent", "runner", "ui"} {
		env = append(env, config.PortVariable(service)+"=0")
	}
	return env
}

// TestScripts runs testdata/*.txtar. Each starts in an empty $WORK/ws, beside its
// home $WORK/home. The scripted provider plays $WORK/replies.jsonl, if there is one.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, isolated(filepath.Join(e.WorkDir, "home"))...)
			e.Setenv(config.ScriptVariable, filepath.Join(e.WorkDir, "replies.jsonl"))
			e.Cd = filepath.Join(e.WorkDir, "ws")
			return os.MkdirAll(e.Cd, 0o755)
		},
	})
}

// need returns a program's path. Without it the test is skipped, or in CI fails.
func need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI must install %s", program)
	} else if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

// reference returns the path of reference material beside the repository, or skips the test.
func reference(t testing.TB, elem ...string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(append([]string{"..", "..", "shared"}, elem...)...))
	if _, statErr := os.Stat(path); err != nil || statErr != nil {
		t.Skipf("the reference material %s is absent", path)
	}
	return path
}

// eventually waits for something that the log does not show, such as a process ending.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%.3000s", part, text)
		}
	}
}

func wantEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
