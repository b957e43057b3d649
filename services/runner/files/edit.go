package files

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/tool"
)

//go:embed edit.md
var editDoc string

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty"`
}

func (a editArgs) subject() string { return a.Path }

func (t tools) edit(ctx context.Context, call api.Call, args editArgs) (tool.Result, error) {
	old, next := text.LF(strings.TrimPrefix(args.Old, text.BOM)), text.LF(strings.TrimPrefix(args.New, text.BOM))
	switch old {
	case "":
		return tool.Result{}, refuse("bad_arguments", `"old" is empty; give the text to replace, or use write for a whole file`)
	case next:
		return tool.Result{}, refuse("bad_arguments", `"old" and "new" are the same, line endings aside; there is nothing to change`)
	}
	d, err := t.openToChange(call, args.Path, next)
	if err != nil {
		return tool.Result{}, err
	} else if d.File == nil {
		return tool.Result{}, d.missing(call.Cwd)
	}
	known, stale, err := t.staleness(ctx, call, d)
	if err != nil {
		return tool.Result{}, err
	} else if stale && known.read {
		return tool.Result{}, errStale()
	}

	view := text.LF(d.text)
	if strings.Count(view, old) > text.MaxLines {
		return tool.Result{}, refuse("too_large", `"old" matches over %d places; use a shell command`, text.MaxLines)
	}
	found := text.Find(view, old)
	if len(found) == 1 && !args.All { // a second match may overlap the first
		if again := strings.Index(view[found[0]+1:], old); again >= 0 {
			found = append(found, found[0]+1+again)
		}
	}
	switch {
	case len(found) == 0:
		return tool.Result{}, noMatch(view, old)
	case len(found) > 1 && !args.All:
		return tool.Result{}, refuse("ambiguous", `"old" matches %d places (%s); add context or set all=true`, len(found), lineNumbers(view, found))
	case len(view)+len(found)*(len(next)-len(old)) > disk.MaxFile:
		return tool.Result{}, refuse("too_large", "the file would be larger than %d MiB; replace fewer places", disk.MaxFile>>20)
	}
	if err := checkEncoding(view, found, old, next); err != nil {
		return tool.Result{}, err
	}
	data, err := t.save(ctx, call, d, text.Splice(d.text, found, old, next))
	if stale {
		data.Version = "" // the caller has still not seen the other change
	}
	out := fmt.Sprintf("Edited %s at %s (+%d -%d).", d.name, lineNumbers(view, found), data.Added, data.Removed)
	return tool.Result{Output: out, Data: data}, err
}

// lineNumbers names the lines of the first few offsets.
func lineNumbers(s string, offsets []int) string {
	const most = 10
	var numbers []string
	for _, offset := range offsets[:min(len(offsets), most)] {
		numbers = append(numbers, fmt.Sprint(1+strings.Count(s[:offset], "\n")))
	}
	if numbers = slices.Compact(numbers); len(offsets) > most {
		numbers = append(numbers, "…")
	}
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}

// noMatch shows the lines that were most likely meant, as they really are.
func noMatch(view, old string) error {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	var wanted []string
	for line := range strings.Lines(strings.Trim(old, "\n")) {
		if wanted = append(wanted, squeeze(line)); len(wanted) == 40 {
			break
		}
	}
	// Each line of the file that holds a line of old votes for where old would start.
	lines, votes := text.Lines(view), map[int]int{}
	best := -1
	for n, line := range lines {
		line = squeeze(line)
		for i, want := range wanted[:min(len(wanted), n+1)] {
			if want != "" && strings.Contains(line, want) {
				if votes[n-i] += len(want); votes[n-i] > votes[best] {
					best = n - i
				}
			}
		}
	}
	if best < 0 {
		return refuse("no_match", `"old" is not in the file; read it again, and copy the text exactly, without the line numbers`)
	}
	actual := lines[best:min(best+len(wanted), len(lines))]
	why := "is not in the file"
	if strings.Contains(squeeze(strings.Join(actual, "")), squeeze(old)) {
		why = "differs from the file in its tabs, spaces or line breaks"
	}
	var shown strings.Builder
	for _, line := range actual {
		shown.WriteString("\n" + clip(strings.TrimSuffix(line, "\n"), 300))
	}
	if strings.Contains(shown.String(), "\n\t") {
		why += " (the file is indented with tabs)"
	}
	return refuse("no_match", `"old" %s. Copy from the real lines, which start at line %d:%s`, why, best+1, shown.String())
}
