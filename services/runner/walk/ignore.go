package walk

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
)

// builtIn keeps a folder with no ignore file usable. An ignore file can take each back with "!".
const builtIn = "node_modules/\n__pycache__/\n.venv/"

const maxIgnoreFile = 1 << 20

// Rules are the ignore files in force in one folder, the nearest first.
type Rules struct {
	base   int // length of the prefix that an absolute path loses to become relative to these rules
	rules  []rule
	parent *Rules
}

type rule struct {
	pattern        pattern
	prefix, suffix string // what every match starts and ends with, which spares most calls of the matcher
	negated        bool
	folderOnly     bool
	anchored       bool // the pattern is for the relative path, not the name alone
}

// Above returns the rules that a folder inherits: from the top of its
// repository, or else of the workspace, down to its parent. A folder that they
// ignore inherits none, since someone who names it wants to see inside.
func Above(folder, workspace string) *Rules {
	none := (*Rules)(nil).with(folder, builtIn)
	var chain []string
	for dir := folder; !exists(filepath.Join(dir, ".git")); {
		if dir == filepath.Dir(dir) {
			chain = slices.DeleteFunc(chain, func(d string) bool { return !disk.Within(workspace, d) })
			break
		}
		dir = filepath.Dir(dir)
		chain = append(chain, dir)
	}
	slices.Reverse(chain)
	chain = append(chain, folder)
	rules := none
	for i, dir := range chain[:len(chain)-1] {
		if root, err := os.OpenRoot(dir); err == nil {
			rules = rules.read(root, dir, func(string) bool { return true })
			root.Close()
		}
		if rules.ignores(chain[i+1], filepath.Base(chain[i+1]), true) {
			return none
		}
	}
	return rules
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// read adds a folder's own ignore files. The later ones win.
func (r *Rules) read(root *os.Root, dir string, has func(name string) bool) *Rules {
	for _, file := range [...]string{".git/info/exclude", ".gitignore", ".ignore"} {
		if name, _, _ := strings.Cut(file, "/"); !has(name) {
			continue
		}
		if f, _, err := disk.OpenRegular(root, file); err == nil {
			content, _ := io.ReadAll(io.LimitReader(f, maxIgnoreFile))
			f.Close()
			lines, _, _ := text.Decode(content) // Windows PowerShell's ">" writes UTF-16
			r = r.with(dir, lines)
		}
	}
	return r
}

// with adds the lines of an ignore file in dir, as gitignore(5) defines them.
func (r *Rules) with(dir, content string) *Rules {
	next := &Rules{base: len(withSeparator(dir)), parent: r}
	for line := range strings.Lines(content) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		bare := strings.TrimRight(line, " ")
		if backslashes := len(bare) - len(strings.TrimRight(bare, `\`)); backslashes%2 == 1 && bare != line {
			bare += " "
		}
		if bare == "" || bare[0] == '#' {
			continue
		}
		var u rule
		line, u.negated = strings.CutPrefix(fold(bare), "!")
		line, u.folderOnly = strings.CutSuffix(line, "/")
		u.anchored = strings.Contains(line, "/")
		line = strings.TrimPrefix(line, "/")
		const special = `*?[]\/`
		u.prefix, u.suffix = line, line[strings.LastIndexAny(line, special)+1:]
		if first := strings.IndexAny(line, special); first >= 0 {
			u.prefix = line[:first]
		}
		if u.pattern = compile(line); u.pattern != nil {
			next.rules = append(next.rules, u)
		}
	}
	return next
}

func (r *Rules) ignores(path, name string, folder bool) bool {
	path, name = filepath.ToSlash(path), fold(name)
	for ; r != nil; r = r.parent {
		for i := len(r.rules) - 1; i >= 0; i-- {
			u, subject := &r.rules[i], name
			if u.anchored {
				subject = fold(path[r.base:])
			}
			if (folder || !u.folderOnly) && strings.HasPrefix(subject, u.prefix) && strings.HasSuffix(subject, u.suffix) && u.pattern.matches(subject) {
				return !u.negated
			}
		}
	}
	return false
}

// fold drops letter case where the usual file system does, as git does there.
func fold(s string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(s)
	}
	return s
}
