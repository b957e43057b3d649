package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func TestEveryExampleIsAValidCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("shot.png", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(examples), "examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok && call.Args[0].Lit() == "muyu" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err == nil {
				_, err = newParser(args...).Parse(args)
			}
			if err != nil {
				t.Errorf("line %d: %v", call.Pos().Line(), err)
			}
		}
	}
}

func TestEveryCommandHasAGroupAndAnExample(t *testing.T) {
	for _, command := range newParser().Model.Children {
		if !command.Hidden && (command.Group == nil || len(examplesOf(command)) == 0) {
			t.Errorf("%s lacks a group in commands.go, or a line in examples.txt", command.Name)
		}
	}
}

func TestACommandAloneHasTheHelpThatItHasAmongAll(t *testing.T) {
	help := func(parser *kong.Kong, args []string) string {
		var out strings.Builder
		parser.Stdout, parser.Exit = &out, func(int) {}
		_, _ = parser.Parse(append(args, "--help"))
		return out.String()
	}
	whole := newParser()
	for _, command := range whole.Model.Leaves(true) {
		args := strings.Fields(command.FullPath())[1:]
		alone := newParser(args...)
		if got, want := help(alone, args), help(whole, args); got != want || got == "" || len(alone.Model.Children) != 1 {
			t.Errorf("%s, among %d commands:\n%s\nwant:\n%s", args, len(alone.Model.Children), got, want)
		}
	}
}

func TestCompletionsFollowTheCommandLine(t *testing.T) {
	root := newParser().Model.Node
	for _, c := range []struct {
		line       string
		flag       bool
		want, lack string
	}{
		{"", false, "doctor", "convert-pages"},
		{"", true, "--no-open", "--version"},
		{"service", false, "install", "run"},
		{"run -c", true, "--max-steps", "--no-open"},
		{"run --mode", false, "plan", "doctor"},
		{"run --tool-protocol =", false, "text", "plan"},
		{"serve --name serve", false, "runner", "serve"},
		{"sessions", true, "--here", "--yes"},
		{"serve bus", false, "", ""},
		{"on x --", true, "", ""},
	} {
		var got []string
		for _, found := range choices(root, strings.Fields(c.line), c.flag) {
			got = append(got, found.word)
		}
		if c.want == "" && got != nil || c.want != "" && (!slices.Contains(got, c.want) || slices.Contains(got, c.lack)) {
			t.Errorf("after %q: got %q, want %q and not %q", c.line, got, c.want, c.lack)
		}
	}
}
