package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

type request struct {
	Policy Policy
	Script string
}

type reply struct {
	Output string
	OK     bool
}

// TestMain lets the test binary be a keeper, or a command that uses sockets.
func TestMain(m *testing.M) {
	var err error
	switch args := slices.Concat(os.Args[1:], []string{""}); args[0] {
	case "keep":
		err = keep()
	case "dial":
		_, err = net.Dial(args[1], args[2])
	case "serve-self":
		var listener net.Listener
		if listener, err = net.Listen(args[1], args[2]); err == nil {
			_, err = net.Dial(args[1], listener.Addr().String())
		}
	default:
		m.Run()
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func keep() error {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var confiner Confiner
	for in.More() {
		var req request
		if err := in.Decode(&req); err != nil {
			return err
		}
		var output bytes.Buffer
		cmd := exec.Command("bash", "-ec", req.Script)
		cmd.Dir, cmd.Stdout, cmd.Stderr = req.Policy.Workspace, &output, &output
		if err := confiner.Start(req.Policy, cmd); err != nil {
			return err
		}
		ok := cmd.Wait() == nil
		if err := out.Encode(reply{output.String(), ok}); err != nil {
			return err
		}
	}
	return nil
}

// keeper runs scripts in a place, one after another in one process, as the runner does.
type keeper struct {
	*place
	workspace  string
	namespaces bool
	landlock   int // lower it to act as an older kernel does
	in         *json.Encoder
	out        *json.Decoder
}

func needsLandlock(t testing.TB, available bool) {
	if !available && os.Getenv("CI") == "true" {
		t.Fatal("needs Landlock")
	} else if !available {
		t.Skip("needs Landlock")
	}
}

// eachWay runs a test with namespaces and with Landlock alone.
func eachWay(t *testing.T, test func(*keeper)) {
	needsLandlock(t, landlockABI() >= abiRename)
	for name, namespaces := range map[string]bool{"namespaces": true, "landlock": false} {
		t.Run(name, func(t *testing.T) {
			if namespaces && !namespacesAllowed() {
				t.Skip("namespaces are not allowed here")
			}
			k := &keeper{place: newPlace(t), workspace: "work", namespaces: namespaces, landlock: landlockABI()}
			cmd := exec.Command(os.Args[0], "keep")
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + k.at("user"), "SELF=" + os.Args[0], "GORACE=atexit_sleep_ms=0"}
			if namespaces {
				Prepare(cmd)
			}
			in, err := cmd.StdinPipe()
			k.must(err)
			out, err := cmd.StdoutPipe()
			k.must(err)
			k.must(cmd.Start())
			k.in, k.out = json.NewEncoder(in), json.NewDecoder(out)
			test(k)
			in.Close()
			k.must(cmd.Wait())
		})
	}
}

func (k *keeper) run(script string) (r reply, hint string) {
	k.Helper()
	policy := For(k.cfg, k.at(k.workspace))
	policy.Namespaces, policy.Landlock = k.namespaces, k.landlock
	policy.Surroundings = policy.surroundings()
	k.must(k.in.Encode(request{policy, script}))
	k.must(k.out.Decode(&r))
	return r, policy.Explain(r.Output)
}

func (k *keeper) allows(scripts ...string) {
	k.Helper()
	for _, script := range scripts {
		if r, _ := k.run(script); !r.OK {
			k.Errorf("%s failed: %s", script, r.Output)
		}
	}
}

// blocks expects each script to fail with nothing leaked, and with a hint that has the given words.
func (k *keeper) blocks(words string, scripts ...string) {
	k.Helper()
	for _, script := range scripts {
		if r, hint := k.run(script); r.OK || strings.Contains(r.Output, "SECRET") || !strings.Contains(hint, words) {
			k.Errorf("%s: %+v; hint: %s", script, r, hint)
		}
	}
}

// TestAsAnOrdinaryUser repeats the tests without privileges, where namespaces come another way.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	const user = 54321
	p := &place{TB: t, root: t.TempDir()}
	program, err := os.ReadFile(os.Args[0])
	p.must(err)
	p.must(os.WriteFile(p.at("test"), program, 0o755))
	p.must(os.Chmod(filepath.Dir(p.root), 0o755))
	p.must(os.Chown(p.root, user, user))
	cmd := exec.Command(p.at("test"), "-test.run=^TestCommands", "-test.v")
	cmd.Dir, cmd.Env = p.root, []string{"PATH=/usr/bin:/bin", "TMPDIR=" + p.root, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	p.must(err)
}
