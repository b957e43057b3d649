package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// maxMessage is the longest line that a server may write.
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
			if err := m.lines.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(m.lines.Bytes(), []byte("\ufeff")))
		if bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line) {
			m.rest = append(bytes.Clone(line), '\n')
		}
	}
	n := copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}
