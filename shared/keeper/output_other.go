//go:build !linux

package keeper

import (
	"io"
	"os"
)

func outputPipe() (io.ReadCloser, *os.File, error) { return os.Pipe() }
