package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/muyu-harness/muyu/shared/api"
)

// stdinIsPiped is false for a terminal and for the null device.
func stdinIsPiped() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// readStdin reads to the end, and says that it is waiting if that takes long.
func readStdin(ctx context.Context) (string, error) {
	defer time.AfterFunc(2*time.Second, func() { fmt.Fprintln(os.Stderr, "Waiting for standard input to end…") }).Stop()
	var text []byte
	read := make(chan error, 1)
	go func() { // a read cannot be cancelled, so this may end with the process
		var err error
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), api.MaxText+1))
		read <- err
	}()
	select {
	case err := <-read:
		if len(text) > api.MaxText {
			return "", fmt.Errorf("standard input is over %d MiB; save it in a file and name the file instead", api.MaxText>>20)
		}
		if !utf8.Valid(text) {
			return "", errors.New("standard input is not UTF-8; convert it first, for instance with `iconv -f gbk -t utf-8`")
		}
		return string(text), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func agrees(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answered := make(chan string, 1)
	go func() { // a read cannot be cancelled, so this may end with the process
		var answer string
		_, _ = fmt.Scanln(&answer)
		answered <- strings.ToLower(answer)
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
