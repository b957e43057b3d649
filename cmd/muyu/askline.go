package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// askLine reads from the terminal in raw mode, where Ctrl-C is a key, so that the echo always comes back.
func askLine(ctx context.Context, prompt string, hidden bool) (string, error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }()
	t := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, prompt)
	var line string
	read := make(chan error, 1)
	go func() { // a read cannot be cancelled, so this may end with the process
		var err error
		if hidden {
			line, err = t.ReadPassword(prompt)
		} else {
			line, err = t.ReadLine()
		}
		read <- err
	}()
	select {
	case err := <-read:
		if err == nil {
			return strings.TrimSpace(line), nil
		}
	case <-ctx.Done():
	}
	fmt.Fprint(os.Stderr, "\r\n")
	return "", exitInterrupted
}
