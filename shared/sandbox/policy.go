// Package sandbox holds confined work to its limits: commands through the
// operating system, and file tools through checks that they make themselves.
package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/config"
)

// Policy is what confined work in one workspace may touch. Its paths are
// absolute, with links resolved. All that is not hidden may be read.
type Policy struct {
	Workspace string   `json:"workspace"`
	Temp      string   `json:"temp"`               // the workspace's private temporary folder
	Writable  []string `json:"writable,omitempty"` // further folders, from the settings
	Ignored   []string `json:"ignored,omitempty"`  // why others of them are left out
	Git       gitPaths `json:"git"`
	Hidden    []string `json:"hidden"` // whether they exist yet or not
	Offline   bool     `json:"offline,omitempty"`
	Npmrc     string   `json:"npmrc,omitempty"` // stands in for a ~/.npmrc that is hidden
	// Landlock is the version of its interface, or 0 if there is none.
	Landlock int `json:"landlock,omitempty"`
	// Namespaces says that Linux lets commands have a view of the file system of their own.
	Namespaces bool `json:"namespaces,omitempty"`
	// Surroundings differs once the disk has changed so that the same limits would be enforced differently.
	// A confinement, or a process started ahead of its command, serves only while policies are equal.
	Surroundings uint64 `json:"surroundings"`
}

// For returns the policy of a workspace, given as an absolute path with links
// resolved. It looks at the disk, so make one for each call; it changes nothing.
func For(cfg config.Config, workspace string) Policy {
	id := sha256.Sum256([]byte(string(cfg.Home) + "\x00" + workspace))
	p := Policy{
		Workspace: workspace, Offline: cfg.Sandbox.Offline, Namespaces: namespacesAllowed(), Landlock: landlockABI(),
		Temp:   filepath.Join(resolve(os.TempDir()), fmt.Sprintf("muyu-%d", os.Getuid()), fmt.Sprintf("%x", id[:6])),
		Hidden: hiddenPaths(cfg, workspace),
	}
	p.hideNpmTokens()
	// A repository above the workspace stays read-only: a checkout there could change only some of its files.
	if repo, ok := repositoryAt(workspace); ok && p.secretNear(repo.common) == "" {
		p.Git = repo.paths()
	}
	// A folder comes before those in it, which are then not granted by themselves.
	for _, path := range slices.SortedFunc(slices.Values(cfg.Sandbox.Writable), func(a, b config.Path) int { return len(a.Abs) - len(b.Abs) }) {
		if folder, ok := p.grant(path.Abs); ok {
			p.Writable = append(p.Writable, folder)
		} else if secret := p.secretNear(resolve(path.Abs)); secret != "" {
			p.Ignored = append(p.Ignored, fmt.Sprintf("the writable folder %s is ignored, because it overlaps %s", path.Abs, secret))
		}
	}
	p.Surroundings = p.surroundings()
	return p
}

// surroundings sums up when two things last changed: the folders above hidden paths, whose
// entries are granted one by one, and git's files, which lose their protection when replaced.
func (p Policy) surroundings() (sum uint64) {
	paths := slices.Clone(p.Git.ReadOnly)
	for _, path := range p.uncovered() {
		for path = filepath.Dir(path); !slices.Contains(paths, path); path = filepath.Dir(path) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			sum = sum*31 + uint64(info.ModTime().UnixNano())
		}
	}
	return sum
}

// uncovered lists the hidden paths that Landlock must keep out. A mount is enough for Muyu's home, which
// outlasts every command, and so it costs nothing to keep that in a folder as busy as /tmp.
func (p Policy) uncovered() []string {
	if p.Namespaces && exists(p.Hidden[0]) {
		return p.Hidden[1:]
	}
	return p.Hidden
}

// Status reports whether commands can be confined, and why not, or else what the system cannot enforce.
func (p Policy) Status() (ok bool, gaps []string) {
	if err := p.usable(); err != nil {
		return false, []string{err.Error()}
	}
	return true, append(p.gaps(), p.Ignored...)
}

// Start is cmd.Start within the limits, or an error if they cannot be kept. It
// points TMPDIR at p.Temp. The calling process must have been started through
// [Prepare], and cmd must not use Pdeathsig: the thread that starts it ends at once.
func (c *Confiner) Start(p Policy, cmd *exec.Cmd) error {
	env := cmd.Environ()
	cmd.Env = env
	cmd.Env = append(cmd.Env, "TMPDIR="+p.Temp, "TMP="+p.Temp, "TEMP="+p.Temp, "TMPPREFIX="+p.Temp+"/zsh",
		// Java alone ignores TMPDIR.
		strings.TrimSpace(`JAVA_TOOL_OPTIONS="-Djava.io.tmpdir=`+p.Temp+`" `+getenv(env, "JAVA_TOOL_OPTIONS")))
	if p.Npmrc != "" && getenv(env, "npm_config_userconfig")+getenv(env, "NPM_CONFIG_USERCONFIG") == "" {
		cmd.Env = append(cmd.Env, "NPM_CONFIG_USERCONFIG="+p.npmrcCopy())
	}
	return c.start(p, cmd, env)
}

func (p Policy) usable() error {
	if secret := p.secretNear(p.Workspace); secret != "" {
		return fmt.Errorf("this folder overlaps %s, which a sandbox must hide; work in a project's own folder", secret)
	}
	return p.supported()
}

// ready makes the temporary folder, and returns all the folders that a command with this environment may change.
func (p Policy) ready(env []string) ([]string, error) {
	if err := p.usable(); err != nil {
		return nil, err
	}
	if resolve(p.Workspace) != p.Workspace {
		return nil, fmt.Errorf("%s has become a link", p.Workspace)
	}
	if err := cmp.Or(p.makeTemp(), p.copyNpmrc()); err != nil {
		return nil, err
	}
	writable := p.roots()
	for _, c := range caches(env) {
		if folder, ok := p.grant(c.path); ok && c.ensure(env) && c.writable {
			writable = append(writable, folder)
		}
	}
	return writable, nil
}

func (p Policy) makeTemp() error {
	if err := makePrivate(filepath.Dir(p.Temp)); err != nil {
		return err
	}
	return makePrivate(p.Temp)
}

func cannotConfine(cause error) error {
	return fmt.Errorf("cannot confine the command: %w; outside_sandbox asks the user to run it unconfined", cause)
}

func (p Policy) roots() []string {
	return slices.Concat([]string{p.Workspace, p.Temp}, p.Writable, p.Git.Writable)
}

// grant resolves a further folder to write in. It refuses one that overlaps a
// secret, or that confined work could have replaced with a link to elsewhere.
func (p Policy) grant(path string) (string, bool) {
	roots := p.roots()
	for child, parent := path, filepath.Dir(path); parent != child; child, parent = parent, filepath.Dir(parent) {
		if holder(roots, resolve(parent)) != "" {
			return "", false
		}
	}
	path = resolve(path)
	return path, p.secretNear(path) == ""
}

// secretNear returns a hidden path that exists above, at or below folder.
func (p Policy) secretNear(folder string) string {
	for _, secret := range p.Hidden {
		if overlap(folder, secret) && exists(secret) {
			return secret
		}
	}
	return ""
}

// Under returns the policy with only the hidden paths that a walk of folder can meet, which makes CanRead cheaper.
func (p Policy) Under(folder string) Policy {
	p.Hidden = slices.DeleteFunc(slices.Clone(p.Hidden), func(secret string) bool { return !overlap(folder, secret) })
	return p
}

// CanRead says why a file tool may not read an absolute path whose links are resolved.
func (p Policy) CanRead(path string) error {
	if secret := holder(p.Hidden, path); secret != "" {
		return fmt.Errorf("the sandbox hides %s, which may hold credentials; ask the user for what you need from it", secret)
	}
	// The runner is not confined itself, and these lead to other processes' keys and round the check above.
	system := within("/proc", path) || within("/dev", path) || strings.HasPrefix(filepath.VolumeName(path), `\\`)
	if system && holder(p.roots(), path) == "" {
		return fmt.Errorf("the sandbox keeps file tools from processes, devices and network shares such as %s; use a command", path)
	}
	return nil
}

// CanWrite says why a file tool may not create, change or remove an absolute path whose links are resolved.
func (p Policy) CanWrite(path string) error {
	if err := p.CanRead(path); err != nil {
		return err
	}
	root := holder(p.roots(), path)
	inside, _ := cutFolder(runtime.GOOS, root, path)
	switch {
	case root == "":
		return fmt.Errorf("%s is outside the workspace %s; write there or in %s, or ask the user by a shell command with outside_sandbox",
			path, p.Workspace, p.Temp)
	case holder(p.Git.Writable, path) != "" || holder(p.Git.ReadOnly, path) != "" || inGitFolder(inside):
		return fmt.Errorf("%s belongs to git, whose hooks and settings would run outside the sandbox; use a git command", path)
	case root == p.Temp:
		return p.makeTemp()
	}
	return nil
}
