package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const (
	refusedSuffix = ".refused"
	maxGitFile    = 1 << 20
	maxGitDepth   = 12
)

// GitGuard remembers the files through which a repository tells git to run code. No kernel can protect
// one that does not exist yet, and some can protect none, so they are compared once a command has run.
// The zero GitGuard finds nothing.
type GitGuard struct {
	top, workspace string   // top holds all the files, and no work leaves it
	protected      []string // a change to these is not the command's
	before         map[string]gitFile
}

// gitFile has a link's target for its content, and the size and time for that of a large file.
type gitFile struct {
	mode    fs.FileMode
	content string
	whole   bool
}

// GuardGit looks at the workspace's repository, before a command.
func (p Policy) GuardGit() GitGuard {
	g := GitGuard{top: p.Workspace, workspace: p.Workspace}
	if len(p.Git.Writable) > 0 && !within(p.Workspace, p.Git.Writable[0]) {
		g.top = filepath.VolumeName(p.Workspace) + string(filepath.Separator) // a linked worktree
	}
	if p.Namespaces || runtime.GOOS == "darwin" {
		g.protected = slices.DeleteFunc(slices.Clone(p.Git.ReadOnly), func(path string) bool { return !exists(path) })
	}
	if root, err := os.OpenRoot(g.top); err == nil {
		defer root.Close()
		g.before = g.list(root)
	}
	return g
}

// GuardNewGit is for a repository that a command has made in a folder of the workspace.
func GuardNewGit(workspace, folder string) GitGuard {
	repo, _ := repositoryAt(folder)
	if at := filepath.ToSlash(repo.folder); strings.Contains(at, "/.git/modules/") || strings.Contains(at, "/.git/worktrees/") {
		return GitGuard{} // it is part of another, which has its own guard
	}
	return GitGuard{top: workspace, workspace: folder}
}

// Check says what has changed that git would obey, or returns "". With disarm it also
// takes that back, and loses nothing: a setting becomes a comment, and a file gets another name.
func (g GitGuard) Check(disarm bool) string {
	root, err := os.OpenRoot(g.top)
	if err != nil {
		return ""
	}
	defer root.Close()
	var found []string
	now := g.list(root)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		f, old, full := now[name], g.before[name], filepath.Join(g.top, name)
		if f == old || holder(g.protected, full) != "" || g.expected(name, f) {
			continue
		}
		next, config := old, strings.HasPrefix(path.Base(name), "config") && path.Base(path.Dir(name)) != "hooks" && f.mode.IsRegular() && f.whole
		if config {
			if next = (gitFile{f.mode, disarmConfig(name, old.content, f.content), true}); next == f {
				continue
			}
		}
		if disarm {
			if err := replaceGitFile(root, name, next, !config); err != nil {
				full += " (which could not be taken back: " + err.Error() + ")"
			}
		}
		found = append(found, full)
	}
	if len(found) > 10 {
		found = append(found[:10], "more")
	}
	switch list := strings.Join(found, ", "); {
	case list == "":
		return ""
	case disarm:
		return "[Git would obey these outside the sandbox, so their new settings were made comments, and new files renamed to *" + refusedSuffix + ": " +
			list + ". If the task needs them, repeat the command with outside_sandbox set to the reason, and the user is asked.]"
	default:
		return "these changed, and git will obey them outside the sandbox: " + list + ". Unless the user changed them, tell the user to look before running git."
	}
}

// expected reports whether a new file is one that `git worktree add` or `git submodule` writes. What it leads to is looked at by itself.
func (g GitGuard) expected(name string, f gitFile) bool {
	if _, existed := g.before[name]; existed || !f.mode.IsRegular() {
		return false
	}
	if path.Base(name) == ".git" {
		repo, _ := repositoryAt(g.workspace)
		return within(g.top, repo.folder) && inGitFolder(repo.folder)
	}
	return path.Base(name) == "commondir" && path.Base(path.Dir(path.Dir(name))) == "worktrees" && f.content == "../..\n"
}

func replaceGitFile(root *os.Root, name string, next gitFile, keep bool) error {
	if keep {
		if err := cmp.Or(root.RemoveAll(name+refusedSuffix), root.Rename(name, name+refusedSuffix)); err != nil || !next.whole {
			return err
		}
		if next.mode&fs.ModeSymlink != 0 {
			return root.Symlink(next.content, name)
		}
	}
	temp := name + ".muyu" + refusedSuffix
	_ = root.RemoveAll(temp) // creating it reports a failure
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, next.mode.Perm())
	if err != nil {
		return err
	}
	_, err = f.WriteString(next.content)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}

// list reads the files, by their names from top. Where git expects a folder, whatever else is there counts as one of them.
func (g GitGuard) list(root *os.Root) map[string]gitFile {
	repo, ok := repositoryAt(g.workspace)
	if !ok {
		return nil
	}
	files := gitFiles{}
	fromTop := func(path string) string {
		name, _ := filepath.Rel(g.top, path) // root refuses one that leads outside
		return filepath.ToSlash(name)
	}
	if dotGit := filepath.Join(g.workspace, ".git"); repo.folder != dotGit {
		files.add(root, "", fromTop(dotGit))
	}
	files.enter(root, "", fromTop(cmp.Or(repo.common, repo.folder)), 0)
	return files
}

type gitFiles map[string]gitFile

// enter lists a git folder, or one on the way to those of its submodules and worktrees.
func (files gitFiles) enter(parent *os.Root, above, name string, depth int) {
	if info, err := parent.Lstat(name); err != nil {
		return
	} else if !info.IsDir() || depth > maxGitDepth {
		files.add(parent, above, name)
		return
	}
	folder, err := parent.OpenRoot(name + "/.")
	if err != nil {
		files.add(parent, above, name)
		return
	}
	defer folder.Close()
	here := path.Join(above, name)
	if _, err := folder.Lstat("HEAD"); depth == 0 || err == nil && name != "modules" && name != "worktrees" && name != "hooks" {
		for _, file := range [...]string{"config", "config.worktree", "commondir"} {
			files.add(folder, here, file)
		}
		for _, inner := range [...]string{"hooks", "modules", "worktrees"} {
			files.enter(folder, here, inner, depth+1)
		}
		return
	}
	listing, err := folder.Open(".")
	if err != nil {
		return
	}
	defer listing.Close()
	entries, _ := listing.Readdirnames(-1)
	for _, entry := range entries {
		switch {
		case strings.HasSuffix(entry, refusedSuffix), name == "hooks" && strings.HasSuffix(entry, ".sample"):
		case name == "hooks":
			files.add(folder, here, entry)
		default:
			files.enter(folder, here, entry, depth+1)
		}
	}
}

func (files gitFiles) add(folder *os.Root, above, name string) {
	info, err := folder.Lstat(name)
	if err != nil {
		return
	}
	f := gitFile{mode: info.Mode(), content: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
	if target, err := folder.Readlink(name); err == nil {
		f.content, f.whole = target, true
	} else if info.Mode().IsRegular() && info.Size() <= maxGitFile {
		if file, err := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			content, err := io.ReadAll(io.LimitReader(file, info.Size()))
			f.content, f.whole = string(content), errors.Join(err, file.Close()) == nil
		}
	}
	files[path.Join(above, name)] = f
}
