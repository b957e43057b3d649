package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type diffCommand struct {
	stepFlags
	Steps bool `help:"List the steps that changed files, instead of the diff."`
}

// Run prints the diff on standard output, and what it leaves out on standard error.
func (d diffCommand) Run(ctx context.Context, cfg config.Config) error {
	return d.with(ctx, cfg, func(ctx context.Context, c *client, session string, step int) error {
		req := api.ChangesRequest{Session: session, From: step, To: step, Limit: api.MaxDiffFiles}
		if d.Steps {
			req.Limit = 1
		}
		all, files := api.Changes{Files: []api.FileDiff{}}, 0
		for more := true; more; more = req.Start != "" {
			page, err := api.ShowChanges.Call(ctx, c.Conn, req)
			if err != nil {
				return err
			}
			all.Steps, req.Start, files = page.Steps, page.Next, files+len(page.Files)
			if d.Steps {
				break
			} else if d.JSON {
				all.Files = append(all.Files, page.Files...)
				continue
			}
			for _, f := range page.Files {
				if err := printPatch(f); err != nil {
					return err
				}
			}
		}
		switch {
		case d.JSON && d.Steps:
			return printJSON(all.Steps)
		case d.JSON:
			return printJSON(all)
		case len(all.Steps) == 0 && step > 0:
			fmt.Fprintf(os.Stderr, "The session has no step %d that changed files.\n", step)
		case len(all.Steps) == 0 || files == 0 && !d.Steps:
			fmt.Fprintln(os.Stderr, "No changes to show.")
		}
		for _, s := range all.Steps {
			if d.Steps {
				fmt.Println(describeStep(s))
			}
			if !s.Undone {
				printCaveats(os.Stderr, s)
			}
		}
		return nil
	})
}

func describeStep(s api.Step) string {
	text := fmt.Sprintf("%4d  %-6s", s.Step, s.Tool)
	for _, path := range s.Paths {
		text += " " + showPath(path)
	}
	if more := s.Files - len(s.Paths); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	if s.Files == 0 {
		text += " (nothing captured)"
	} else if s.Undone {
		text += " (undone)"
	}
	return text
}

func describeFile(f api.FileDiff) string {
	switch {
	case f.Before == nil:
		return "created " + showPath(f.Path)
	case f.After == nil:
		return "deleted " + showPath(f.Path)
	case f.Patch == "":
		return "changed " + showPath(f.Path)
	}
	return fmt.Sprintf("changed %s (+%d -%d)", showPath(f.Path), f.Added, f.Removed)
}

// showPath quotes a name that could pass for more than a name.
func showPath(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(path)
	}
	return path
}

func printCaveats(w io.Writer, s api.Step) {
	const most = 20
	if s.Uncertain {
		fmt.Fprintf(w, "Step %d is of uncertain origin: another call or a job was at work, or Muyu was killed, so it may hold others' changes.\n", s.Step)
	}
	for _, m := range s.Missed[:min(len(s.Missed), most)] {
		fmt.Fprintf(w, "Not captured in step %d: %s (%s)\n", s.Step, showPath(m.Path), m.Gap.Explain())
	}
	if len(s.Missed) > most {
		fmt.Fprintf(w, "Not captured in step %d: %d more, which --json lists\n", s.Step, len(s.Missed)-most)
	}
	if slices.ContainsFunc(s.Missed, func(m event.Missed) bool { return m.Gap == event.GapJob }) {
		fmt.Fprintf(w, "To see how what changed beside its job would be undone: muyu undo --step %d --job --dry-run\n", s.Step)
	}
}

// printPatch prints a file's part of a unified diff, in colour on a terminal.
func printPatch(f api.FileDiff) error {
	label := func(side string, v *event.FileVersion) string {
		if v == nil {
			return "/dev/null"
		}
		return showPath(side + strings.TrimPrefix(f.Path, "/"))
	}
	head := "--- " + label("a/", f.Before) + "\n+++ " + label("b/", f.After) + "\n"
	if f.Patch == "" {
		head = "# " + describeFile(f) + "\n"
	}
	if note := describeKind(f); note != "" && f.Patch == "" {
		head = "# " + describeFile(f) + ": " + note + "\n"
	} else if note != "" {
		head = "# " + showPath(f.Path) + ": " + note + "\n" + head
	}
	colours := map[byte]string{}
	if os.Getenv("NO_COLOR") == "" && term.IsTerminal(int(os.Stdout.Fd())) {
		colours = map[byte]string{'+': "\x1b[32m", '-': "\x1b[31m", '@': "\x1b[36m"}
	}
	var out strings.Builder
	for line := range strings.Lines(terminal.Text(f.Patch)) {
		if colour := colours[line[0]]; colour != "" {
			line = colour + strings.TrimRight(line, "\r\n") + "\x1b[0m\n"
		}
		out.WriteString(line)
	}
	_, err := fmt.Print(head, out.String())
	return err
}

// describeKind says what a patch cannot.
func describeKind(f api.FileDiff) string {
	shown := f.After
	if shown == nil {
		shown = f.Before
	}
	switch {
	case f.Expired:
		return "the content has left the checkpoint store"
	case f.Before != nil && f.After != nil && f.Before.Mode != f.After.Mode:
		return fmt.Sprintf("mode %v to %v", f.Before.Mode, f.After.Mode)
	case f.Binary:
		return "binary"
	case shown.Mode.IsDir():
		return "folder"
	case shown.Mode&fs.ModeSymlink != 0:
		return "link"
	}
	return ""
}
