// Package browser opens a page in Chrome, Edge or Chromium, and reads one item of its local storage.
//
// It speaks the DevTools protocol over a pipe. A debugging port would be open
// to every local process, and a browser on a pipe exits if Muyu is killed.
package browser

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const pollEvery, exitWait = 150 * time.Millisecond, 5 * time.Second

// ErrClosed means that the user closed the window.
var ErrClosed = errors.New("the browser was closed")

// Window is a browser with a profile of its own.
type Window struct {
	Command []string // empty finds one
	Env     []string
	Profile string
	URL     string
}

// Watch shows the page until accept takes the value that an item has at the
// origin of one of the URLs. It returns once the browser has exited.
func (w Window) Watch(ctx context.Context, urls []string, item string, accept func(value string) bool) error {
	if len(w.Command) == 0 {
		program, err := Find()
		if err != nil {
			return err
		}
		w.Command = []string{program}
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	cmd := exec.CommandContext(ctx, w.Command[0], slices.Concat(w.Command[1:], []string{
		"--user-data-dir=" + w.Profile, "--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--password-store=basic", "--use-mock-keychain", // the profile leaves nothing in the keychain
	})...)
	var complaint lastWords
	cmd.Env, cmd.Stderr, cmd.WaitDelay = w.Env, &complaint, exitWait
	commands, replies, err := start(cmd, w.URL)
	if err != nil {
		return fmt.Errorf("the browser did not start: %w", err)
	}
	context.AfterFunc(ctx, func() { replies.Close() })

	tools := &devTools{commands: commands, replies: bufio.NewReader(replies)}
	// The page itself compares the origin, since it may have moved on since it was listed.
	err = tools.poll(ctx, fmt.Sprintf("%s.some(u => new URL(u).origin === location.origin) && localStorage.getItem(%s) || ''",
		event.JSON(urls), event.JSON(item)), accept)
	quit()
	_ = cmd.Wait() // how it exits says nothing
	if err != nil && !tools.answered {
		return fmt.Errorf("the browser did not start (%s)", strings.Join(strings.Fields(w.Command[0]+": "+string(complaint)), " "))
	}
	return err
}

// start returns our ends of the browser's two pipes. Cancelling cmd closes the first, at which the browser exits.
func start(cmd *exec.Cmd, url string) (commands, replies *os.File, err error) {
	in, commands, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	replies, out, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, commands.Close())
	}
	defer out.Close()
	if err = inherit(cmd, in, out); err == nil {
		cmd.Args, cmd.Cancel = append(cmd.Args, url), commands.Close
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, commands.Close(), replies.Close())
	}
	return commands, replies, nil
}

// poll evaluates an expression in every tab, again and again.
func (t *devTools) poll(ctx context.Context, expression string, accept func(string) bool) error {
	for seen := false; ; {
		tabs, err := t.tabs()
		if err != nil || seen && len(tabs) == 0 { // on macOS the browser outlives its last window
			return ErrClosed
		}
		for _, tab := range tabs {
			if seen = true; accept(t.evaluate(tab, expression)) {
				return nil
			}
		}
		if err := api.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

// lastWords keeps the end of what a browser prints, which says why it could not start.
type lastWords []byte

func (l *lastWords) Write(p []byte) (int, error) {
	*l = append(*l, p...)
	*l = (*l)[max(0, len(*l)-1000):]
	return len(p), nil
}
