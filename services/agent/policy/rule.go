package policy

import (
	"slices"
	"strings"
)

// A rule is the text that a person approved, and is only ever compared whole:
//
//	sandboxed: git status [args]   within the sandbox, with any further arguments
//	sandboxed: rm -r build         within the sandbox, these words only
//	anywhere: git push origin      within the sandbox or not, these words only
//	tool: edit                     every call of a tool that takes no command

// missingRules returns the rules that would have to be added for all the commands to run.
func missingRules(commands [][]string, rules []string, confined bool) (missing []string) {
	for _, words := range commands {
		anywhere := "anywhere: " + strings.Join(words, " ")
		needed := anywhere
		if confined {
			needed = "sandboxed: " + pattern(words)
		}
		if !slices.Contains(rules, anywhere) && !slices.Contains(rules, needed) && !slices.Contains(missing, needed) {
			missing = append(missing, needed)
		}
	}
	return missing
}

// pattern leaves the arguments open only where they do not change what kind of thing a command does.
// Outside the sandbox that holds for none: `cat` would read a key, and `git log --output` write anywhere.
func pattern(words []string) string {
	switch words[0] {
	case "ls", "cat", "head", "tail", "wc", "grep", "diff", "stat", "du", "pwd", "which", "echo", "pytest":
		return words[0] + " [args]"
	}
	switch start := strings.Join(words[:min(2, len(words))], " "); start {
	case "git status", "git diff", "git log", "git show", "git blame", "git ls-files", "git add", "git commit",
		"go build", "go test", "go vet", "go doc", "go list",
		"cargo build", "cargo test", "cargo check", "cargo clippy",
		"npm test", "pnpm test", "yarn test", "dotnet build", "dotnet test":
		return start + " [args]"
	}
	return strings.Join(words, " ")
}
