package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/muyu-harness/muyu/shared/config"
)

func TestCommandsWriteOnlyInside(t *testing.T) {
	eachWay(t, func(k *keeper) {
		k.cfg.Sandbox.Writable = []config.Path{{Abs: k.at("data")}, {Abs: k.at("missing")}}
		k.write("data/x", "")
		k.write("user/.npm/x", "")
		k.allows("mkdir -p a/b; echo x > a/b/c; mv a/b/c .; ln c a/d; rm -r a", `echo x > "$(mktemp)"; mv "$(mktemp)" .`,
			"echo x > /dev/null; echo x > /dev/stderr; head -c1 /dev/urandom; cat <(echo x)", "touch ../data/y ~/.npm/y", "cat ../work2/file ~/notes")
		k.blocks("can write only in", "echo x > ../work2/file", "touch ../new", "rm ../work2/file", "mkdir ~/x", "touch ../tmp/new",
			"ln -s ../work2 link; echo x > link/file", "mv ../work2/file stolen", "truncate -s0 ../work2/file", `mv "$PWD" ../moved`)
		k.blocks("", "ln ../work2/file hard; echo x > hard")
		if k.namespaces {
			k.blocks("can write only in", "chmod 0 ../work2/file", "touch -c ../work2/file")
			k.allows("ls / .. ~", "touch /dev/shm/x; exec 3<>/dev/ptmx")
		}
		if text, err := os.ReadFile(k.at("work2/file")); string(text) != "plain\n" {
			k.Errorf("the sibling now holds %q: %v", text, err)
		}
	})
}

func TestCommandsReadNoSecret(t *testing.T) {
	eachWay(t, func(k *keeper) {
		k.blocks("it hides", "cat "+k.at("muyu/secret"), "cat ../muyu/secret", "cat ~/.ssh/id", "cat ~/.netrc", ". ~/.bashrc")
		k.blocks("", "ln -s ../muyu link; cat link/secret", "ln ../muyu/secret hard", "cat /proc/self/root$HOME/.ssh/id", "ls ../muyu | grep secret")

		// What has changed since the last command counts for the next.
		k.write("user/.aws/key", "SECRET")
		k.write("user/new", "plain")
		k.must(os.Rename(k.at("user/notes"), k.at("user/.pgpass")))
		k.allows("cat ~/new")
		k.blocks("it hides", "cat ~/.aws/key", "cat ~/.pgpass")
		k.must(os.RemoveAll(k.at("work")))
		k.write("work/file", "")
		k.allows("touch again")
		k.workspace = "work2"
		k.allows("touch mine")
		k.blocks("can write only in", "touch ../work/theirs")
	})
}

func TestCommandsReachNoOtherProcess(t *testing.T) {
	eachWay(t, func(k *keeper) {
		other := exec.Command("sleep", "600")
		other.Env = []string{"API_KEY=SECRET"}
		k.must(other.Start())
		defer func() { _, _ = other.Process.Kill(), other.Wait() }()
		for _, pid := range []string{fmt.Sprint(other.Process.Pid), "$PPID"} {
			k.blocks("other processes", "cat /proc/"+pid+"/environ", "cat /proc/"+pid+"/task/*/environ", ": < /proc/"+pid+"/mem")
			k.blocks("it hides", "cat /proc/"+pid+"/root$PWD/../muyu/secret")
			if landlockABI() >= abiScopes {
				k.blocks("job tool", "kill -0 "+pid)
			}
		}
		k.allows("sleep 600 & kill $!", `"$SELF" serve-self unix s`)
		for address, abi := range map[string]int{"@" + k.root: abiScopes, k.at("s"): abiUnixSockets} {
			listener, err := net.Listen("unix", address)
			k.must(err)
			if landlockABI() >= abi {
				k.blocks("sockets", `"$SELF" dial unix `+strings.Replace(address, k.at("s"), "../s", 1))
			}
			listener.Close()
		}
	})
}

func TestCommandsOffline(t *testing.T) {
	eachWay(t, func(k *keeper) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		k.must(err)
		defer listener.Close()
		dial := `"$SELF" dial tcp ` + listener.Addr().String()
		k.allows(dial)
		if k.cfg.Sandbox.Offline = true; k.namespaces {
			k.allows(`"$SELF" serve-self tcp 127.0.0.1:0`)
		}
		k.blocks("no network", dial)
		if k.landlock = abiTruncate; !k.namespaces {
			k.blocks("no network", dial, `"$SELF" dial udp `+listener.Addr().String())
		}
	})
}

func TestCommandsCommitButPlantNoHook(t *testing.T) {
	eachWay(t, func(k *keeper) {
		const commit = "echo $RANDOM >> file; git add file; git -c user.name=t -c user.email=t@example.com commit -m x"
		k.allows("git init --template=; "+commit, commit+"; git switch -c other; git gc -q")
		k.git("worktree", "add", k.at("linked"))
		k.write("work/sub/file", "")
		k.workspace = "work/sub"
		k.blocks("can write only in", commit)
		for _, k.workspace = range []string{"work", "linked"} {
			k.allows(commit)
			if k.namespaces {
				k.git("config", "a.b", k.workspace) // replaces the file
				k.blocks("git's hooks", "touch "+k.at("work/.git/hooks/pre-commit"), "git config core.fsmonitor x")
				k.blocks("", "mv .git moved", "echo x > "+k.at("linked/.git"))
			}
		}
	})
}

func TestCommandsCannotSteerACache(t *testing.T) {
	p := newPlace(t)
	p.must(os.Symlink(p.at("work2"), p.at("work/cache")))
	writable, err := For(p.cfg, p.at("work")).ready([]string{"GOCACHE=" + p.at("work/cache"), "npm_config_cache=" + p.at("user")})
	needsLandlock(t, err == nil)
	if len(writable) != 2 {
		t.Errorf("more than the workspace and its temporary folder: %q", writable)
	}
}

func TestTerminal(t *testing.T) {
	needsLandlock(t, landlockABI() >= abiRename)
	p := newPlace(t)
	terminal, own, err := pty.Open()
	p.must(err)
	defer terminal.Close()
	otherTerminal, other, err := pty.Open()
	p.must(err)
	defer otherTerminal.Close()
	defer other.Close()
	cmd := exec.Command("bash", "-c", "echo a > /dev/tty; echo b > /dev/stderr; stty -echo && echo c; (: < "+other.Name()+") 2>/dev/null || echo d")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = own, own, own
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.must(new(Confiner).Start(inThisProcess(p), cmd))
	own.Close()
	output, _ := io.ReadAll(terminal) // ends in EIO
	if err := cmd.Wait(); err != nil || string(output) != "a\r\nb\r\nc\r\nd\r\n" {
		t.Errorf("%v: %q", err, output)
	}
}

// inThisProcess is a policy for a process that did not come through Prepare.
func inThisProcess(p *place) Policy {
	policy := For(p.cfg, p.at("work"))
	policy.Namespaces = policy.Namespaces && os.Geteuid() == 0
	return policy
}

// BenchmarkTargetSandbox is what confinement adds to a command, while the folder that holds Muyu's home keeps changing.
func BenchmarkTargetSandbox(b *testing.B) {
	for scale, neighbours := range []int{500, 5000} {
		b.Run([]string{"start/1x", "start/10x"}[scale], func(b *testing.B) {
			needsLandlock(b, landlockABI() >= abiTruncate)
			// Not in the temporary folder, which on a shared machine is itself above the hidden paths.
			user, _ := os.UserHomeDir()
			p := newPlace(b)
			b.Setenv("HOME", user)
			p.git("init")
			for i := range neighbours {
				p.write(fmt.Sprint("n", i), "")
			}
			var confiner Confiner
			var took [2]time.Duration
			for b.Loop() {
				p.must(os.Remove(p.at("n0")))
				p.write("n0", "")
				for confined := range took {
					cmd, start := exec.Command("bash", "-c", "echo hi"), time.Now()
					if confined == 0 {
						p.must(cmd.Run())
					} else {
						policy := inThisProcess(p)
						guard := policy.GuardGit()
						p.must(errors.Join(confiner.Start(policy, cmd), cmd.Wait()))
						guard.Check(true)
					}
					took[confined] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1]-took[0])/float64(took[0]), "x-floor")
		})
	}
}

func TestCommandsReachNoSocketOnAnOlderKernel(t *testing.T) {
	eachWay(t, func(k *keeper) {
		k.landlock = abiIoctl
		listener, err := net.Listen("unix", k.at("s"))
		k.must(err)
		defer listener.Close()
		k.blocks("", `"$SELF" dial unix ../s`)
		k.allows(`"$SELF" serve-self tcp 127.0.0.1:0`, "id -un || true")
		if _, refused := (Policy{Namespaces: k.namespaces, Landlock: k.landlock}).outsideSockets(nil); !refused {
			k.allows(`"$SELF" serve-self unix s`)
		}
	})
	if (Policy{Landlock: abiRename}).supported() == nil {
		t.Error("commands that could truncate any file count as confined")
	}
}

func TestCommandsReadNoNpmToken(t *testing.T) {
	eachWay(t, func(k *keeper) {
		k.write("user/.npmrc", "registry=http://r.test/\n")
		k.allows("grep r.test ~/.npmrc")
		k.write("user/.npmrc", "registry=http://r.test/\r\n//r.test/:_authToken=SECRET\r\n@a:registry=http://u:SECRET@a.test/\n//a.test/:_authToken=${T}\n")
		k.blocks("", "grep SECRET ~/.npmrc $NPM_CONFIG_USERCONFIG", `echo x >> "$NPM_CONFIG_USERCONFIG"`)
		k.allows(`grep r.test "$NPM_CONFIG_USERCONFIG"; grep -F '${T}' "$NPM_CONFIG_USERCONFIG"; grep -F //a.test/ "$NPM_CONFIG_USERCONFIG" | grep @a`)
		if k.namespaces {
			k.allows("grep r.test ~/.npmrc")
		}
	})
}
