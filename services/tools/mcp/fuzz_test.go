package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/config"
)

// FuzzServer takes its input for all that comes with a server: its entry in mcp.json, its output, a tool and a result.
func FuzzServer(f *testing.F) {
	for _, seed := range []string{
		`{"mcpServers": {"a": {"command": "${A:-a}", "args": ["$b"], "cwd": "c", "env": {"K": "${PLUGIN_ROOT}"}}, "b": {"type": "SSE", "url": "u", "headers": {"H": "Bearer h"}}}}`,
		"\ufeffbanner\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\r\n\n{\"level\":\"jsonrpc\"}\n[{\"jsonrpc\":\"2.0\",\"method\":\"m\"}]\n{\"jsonrpc\"",
		`{"name": "t", "title": "木", "inputSchema": {"$schema": "s", "type": ["object"], "properties": {"a": {}}}}`,
		`{"content": [{"type": "text", "text": "a"}, {"type": "image", "data": "YQ==", "mimeType": "i"}, {"type": "resource", "resource": {"uri": "u"}}], "structuredContent": {}, "isError": true}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var file struct{ MCPServers map[string]config.Server }
		if config.CheckServers(data) == nil && json.Unmarshal(data, &file) == nil {
			for name, server := range file.MCPServers {
				d, again := Define(name, server, source.Place{}), Define(name, server, source.Place{})
				if d.Key != again.Key || (d.Open == nil) != server.Disabled || d.Kind == "" && !server.Disabled {
					t.Fatalf("%q is defined as %+v", name, d)
				}
			}
		}

		const last = `{"jsonrpc":"2.0","method":"last"}` + "\n"
		output := string(data) + "\n" + last
		whole, _ := io.ReadAll(messages(io.NopCloser(strings.NewReader(output))))
		cut, _ := io.ReadAll(iotest.OneByteReader(messages(io.NopCloser(iotest.OneByteReader(strings.NewReader(output))))))
		if !bytes.Equal(whole, cut) || !bytes.HasSuffix(whole, []byte(last)) {
			t.Fatalf("got %q at once, and %q by the byte", whole, cut)
		}
		for line := range bytes.Lines(whole) {
			if _, err := jsonrpc.DecodeMessage(line); err != nil || !json.Valid(line) {
				t.Fatalf("%q passes", line)
			}
		}

		if offered := new(sdk.Tool); json.Unmarshal(data, offered) == nil {
			var schema map[string]any
			spec := describe(offered)
			if json.Unmarshal(spec.Schema, &schema) != nil || schema["type"] != "object" || len(spec.Description) > maxDescription || !utf8.ValidString(spec.Description) {
				t.Fatalf("got %+v", spec)
			}
		}
		if answer := new(sdk.CallToolResult); json.Unmarshal(data, answer) == nil {
			result := render(answer)
			if _, err := json.Marshal(result.Data); err != nil || result.Output == "" || (result.Code != "") != answer.IsError {
				t.Fatalf("got %+v, %v", result, err)
			}
		}
	})
}
