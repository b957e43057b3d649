package install

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// isGit knows scheme://… and user@host:path.
func isGit(source string) bool {
	before, _, found := strings.Cut(source, ":")
	return strings.Contains(source, "://") || found && strings.Contains(before, "@") && !strings.ContainsAny(before, `/\`)
}

func git(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-c", "core.autocrlf=false"}, args...)...)
}

// clone takes a branch or tag after #, and returns the commit.
func clone(ctx context.Context, source, dir string) (string, error) {
	url, ref, _ := strings.Cut(source, "#")
	args := []string{"clone", "--quiet", "--depth=1", "--no-checkout"}
	if ref != "" {
		args = append(args, "--branch="+ref)
	}
	if said, err := git(ctx, append(args, "--", url, dir)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("git clone: %w\n%s", err, strings.TrimSpace(string(said)))
	}
	commit, err := git(ctx, "-C", dir, "rev-parse", "--verify", "--quiet", "HEAD").Output()
	if err != nil { // an empty repository, which lacks the manifest too
		return "", ctx.Err()
	}
	if err := measure(ctx, dir); err != nil {
		return "", err
	}
	if said, err := git(ctx, "-C", dir, "reset", "--quiet", "--hard").CombinedOutput(); err != nil {
		return "", fmt.Errorf("git reset: %w\n%s", err, strings.TrimSpace(string(said)))
	}
	return strings.TrimSpace(string(commit)), nil
}

// measure comes before the checkout, because a repository of a few kilobytes can hold a billion files.
func measure(ctx context.Context, dir string) error {
	list := git(ctx, "-C", dir, "ls-tree", "-r", "-t", "-l", "HEAD")
	output, err := list.StdoutPipe()
	if err != nil {
		return err
	}
	if err := list.Start(); err != nil {
		return err
	}
	var total bulk
	lines := bufio.NewScanner(output) // mode, type, id, size, and after a tab the path
	for err == nil && lines.Scan() {
		facts, _, _ := strings.Cut(lines.Text(), "\t")
		size, _ := strconv.ParseInt(facts[strings.LastIndex(facts, " ")+1:], 10, 64) // a folder has "-"
		err = total.add(size)
	}
	if err = cmp.Or(err, lines.Err()); err != nil {
		_ = list.Process.Kill()
	}
	return cmp.Or(err, list.Wait())
}
