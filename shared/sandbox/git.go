package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// repository is found by reading files, since running git would obey the workspace's git settings.
type repository struct {
	root   string // the folder that holds .git
	folder string // holds HEAD
	common string // holds objects, hooks and config; empty unless the repository is known to be root's own
}

// gitPaths lets commands commit, but not plant code that the user's own git would run.
type gitPaths struct {
	Writable []string `json:"writable,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
}

// Branch returns the branch that is checked out in or above a folder, the
// start of the commit's hash if there is none, or "" outside a repository.
func Branch(folder string) string {
	repo, ok := repositoryAt(folder)
	if parent := filepath.Dir(folder); !ok && parent != folder {
		return Branch(parent)
	} else if !ok {
		return ""
	}
	head := firstLine(filepath.Join(repo.folder, "HEAD"))
	// A repository that keeps its references in a reftable has this placeholder.
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok && branch != ".invalid" {
		return branch
	}
	if len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == "" {
		return head[:7]
	}
	return ""
}

func repositoryAt(root string) (repository, bool) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	switch {
	case err != nil:
		return repository{}, false
	case info.IsDir():
		return repository{root, dotGit, dotGit}, true
	case !info.Mode().IsRegular():
		return repository{root: root, folder: dotGit}, true
	}
	repo := repository{root: root, folder: follow(root, strings.TrimPrefix(firstLine(dotGit), "gitdir: "))}
	// A command can write a .git file that points anywhere, so a linked worktree counts only if its repository points back.
	worktrees := filepath.Dir(repo.folder)
	if filepath.Base(worktrees) == "worktrees" && follow(repo.folder, firstLine(filepath.Join(repo.folder, "gitdir"))) == dotGit {
		if common := filepath.Dir(worktrees); exists(filepath.Join(common, "objects")) && exists(filepath.Join(common, "HEAD")) {
			repo.common = common
		}
	}
	return repo, true
}

func (r repository) paths() gitPaths {
	var paths gitPaths
	if r.common != "" {
		paths.Writable = []string{r.common}
		paths.ReadOnly = []string{resolve(filepath.Join(r.common, "hooks")), resolve(filepath.Join(r.common, "config"))}
	}
	if dotGit := filepath.Join(r.root, ".git"); r.folder != dotGit {
		paths.ReadOnly = append(paths.ReadOnly, dotGit, filepath.Join(r.folder, "commondir"), filepath.Join(r.folder, "config.worktree"))
	}
	return paths
}

// inGitFolder reports whether a path has a part that some file system takes for .git.
func inGitFolder(path string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		part, _, _ = strings.Cut(part, ":") // a stream of NTFS
		if strings.EqualFold(strings.TrimRight(part, ". "), ".git") {
			return true
		}
	}
	return false
}

func follow(from, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	return resolve(filepath.Clean(path))
}

// firstLine reads the start of a regular file, and is not held up by a pipe in its place.
func firstLine(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	line, _, _ := strings.Cut(string(start), "\n")
	return strings.TrimSpace(line)
}
