package sandbox

import (
	"path"
	"slices"
	"strings"
)

// harmlessKeys are what git itself writes when it makes, clones or pushes a repository. None names a program or more settings.
const harmlessKeys = `core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.precomposeunicode
core.symlinks core.autocrlf core.eol core.quotepath core.sparsecheckout core.sparsecheckoutcone index.sparse
extensions.objectformat extensions.refstorage extensions.worktreeconfig extensions.relativeworktrees extensions.partialclone
user.name user.email init.defaultbranch pull.rebase pull.ff push.default push.autosetupremote commit.gpgsign lfs.repositoryformatversion
remote.url remote.pushurl remote.fetch remote.push remote.tagopt remote.mirror remote.promisor remote.partialclonefilter remote.gh-resolved
branch.remote branch.merge branch.pushremote branch.rebase branch.vscode-merge-base submodule.url submodule.active`

// setting is a line of a git config, with those that continue it.
type setting struct {
	key  string // section.name in lower case, without the subsection; "" if it sets nothing; "?" if that is not plain
	text string
}

func gitSettings(config string) (settings []setting) {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789-"
	section, text := "?", ""
	for line := range strings.Lines(config) {
		if text += line; strings.HasSuffix(strings.TrimRight(line, "\r\n"), `\`) && strings.HasSuffix(line, "\n") {
			continue
		}
		bare, key := strings.ToLower(strings.Trim(text, " \t\r\n")), "?"
		name, _, _ := strings.Cut(bare, "=")
		header, subsection, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(bare, "["), "]"), " ")
		switch name = strings.TrimRight(name, " \t"); {
		case text != line:
			section = "?"
		case bare == "" || bare[0] == '#' || bare[0] == ';':
			key = ""
		case bare[0] == '[' && bare[len(bare)-1] == ']' && strings.Trim(header, letters) == "" && !strings.ContainsAny(subsection, "]\\\x00"): // git ends a key at a NUL
			section, key = header, ""
		case strings.Trim(name, letters) == "":
			key = section + "." + name
		default:
			section = "?"
		}
		settings, text = append(settings, setting{key, text}), ""
	}
	if text != "" {
		settings = append(settings, setting{"?", text})
	}
	return settings
}

// disarmConfig turns into comments the settings that are new since old and not known to be harmless.
func disarmConfig(name, old, config string) string {
	had, harmless := gitSettings(old), strings.Fields(harmlessKeys)
	if strings.Contains(path.Dir(name)+"/", "/modules/") {
		harmless = append(harmless, "core.worktree")
	}
	var out strings.Builder
	for _, s := range gitSettings(config) {
		if s.key == "" || slices.Contains(harmless, s.key) || slices.Contains(had, s) {
			out.WriteString(s.text)
			continue
		}
		for line := range strings.Lines(s.text) {
			out.WriteString("# refused by Muyu: " + strings.TrimRight(line, "\r\n") + " #\n")
		}
	}
	return out.String()
}
