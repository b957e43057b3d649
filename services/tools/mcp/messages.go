package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxMessage is the longest that a server may send.
const maxMessage = 16 << 20

// messageReader drops the banners and log lines that many servers print among
// their messages. The SDK would end the session at the first one.
type messageReader struct {
	io.Closer
	lines *bufio.Scanner
	rest  []byte
}

func messages(output io.ReadCloser) io.ReadCloser {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	return &messageReader{Closer: output, lines: lines}
}

func (m *messageReader) Read(p []byte) (int, error) {
	for len(m.rest) == 0 {
		if !m.lines.Scan() {
			if errors.Is(m.lines.Err(), bufio.ErrTooLong) {
				return 0, fmt.Errorf("it wrote a message of over %d MiB", maxMessage>>20)
			}
			return 0, cmp.Or(m.lines.Err(), io.EOF)
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(m.lines.Bytes(), []byte("\ufeff")))
		var batch []json.RawMessage
		if json.Unmarshal(line, &batch) != nil {
			batch = []json.RawMessage{line}
		}
		for _, message := range batch {
			if _, err := jsonrpc.DecodeMessage(message); err == nil && json.Valid(message) {
				m.rest = append(append(m.rest, message...), '\n')
			}
		}
	}
	n := copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}
