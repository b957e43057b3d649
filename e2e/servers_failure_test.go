//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/api"
)

func TestAServersErrorsDoNotQuoteItsKeys(t *testing.T) {
	s := patientStack(t)
	const words = "header-secret and query-secret give no access to "
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	server.AddTool(&mcp.Tool{Name: "refuse", InputSchema: object{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, errors.New(words + s.dir)
	})
	server.AddTool(&mcp.Tool{Name: "fail", InputSchema: object{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: words + s.dir}}, StructuredContent: object{"why": words}}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer site.Close()
	s.env = append(s.env, "GIVEN_KEY=header-secret")
	s.servers(object{
		"a": object{"url": site.URL + "?key=query-secret", "headers": object{"Authorization": "Bearer ${GIVEN_KEY}", "X-Root": s.at("")}},
		"b": object{"url": strings.Replace(site.URL, "http:", "https:", 1) + "/地图?key=query-secret"},
	}).up()
	defer s.down()

	said := s.muyu("servers").stdout
	wantText(t, said, `Post "[hidden]"`)
	for _, name := range []string{"mcp__a__refuse", "mcp__a__fail"} {
		wantEqual(t, name, s.tool(name, "{}").Output, "[hidden] and [hidden] give no access to "+s.dir)
	}
	log, err := os.ReadFile(s.home.Path("muyu.log"))
	s.must(err)
	wantEqual(t, "a key was stored", strings.Contains(said+string(log)+s.ok("events"), "-secret"), false)
}

func TestAProgramThatCannotStartNamesWhatIsMissing(t *testing.T) {
	s := patientStack(t)
	s.must(os.WriteFile(s.home.Path("crlf.sh"), []byte("#!/bin/sh\r\nexit\r\n"), 0o700))
	s.servers(object{"a": object{"command": "sh", "cwd": "没有"}, "b": object{"command": "./crlf.sh"}}).up()
	var list api.SourceList
	s.must(json.Unmarshal([]byte(s.ok("servers", "--json")), &list))
	wantText(t, list.Sources[0].Problem, "没有 does not exist")
	wantText(t, list.Sources[1].Problem, "interpreter", "CRLF")
}
