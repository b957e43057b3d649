package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MCP is the [mcp] section. It holds for plugins' workers too.
type MCP struct {
	// StartWait is the seconds that a new session waits for a server whose tools are not known yet.
	StartWait int `toml:"start_wait_s"`
	// CallTimeout is the seconds after which a call fails.
	CallTimeout int `toml:"call_timeout_s"`
}

func defaultMCP() MCP { return MCP{StartWait: 5, CallTimeout: 120} }

func (m MCP) check() error {
	return errors.Join(within("mcp.start_wait_s", m.StartWait, 0, 120), within("mcp.call_timeout_s", m.CallTimeout, 1, 86400))
}

// Server is an MCP server, as mcp.json or a plugin declares it.
type Server struct {
	Type     string            `json:"type" toml:"type"`
	Command  string            `json:"command" toml:"command"`
	Args     []string          `json:"args" toml:"args"`
	Env      map[string]string `json:"env" toml:"env"`
	Cwd      string            `json:"cwd" toml:"-"`
	URL      string            `json:"url" toml:"url"`
	Headers  map[string]string `json:"headers" toml:"headers"`
	Disabled bool              `json:"disabled" toml:"-"`
}

// ServerPrefix begins the names of a server's tools.
func ServerPrefix(name string) string { return "mcp__" + name + "__" }

// Transport is "stdio", "http" or "sse".
func (s Server) Transport() (string, error) {
	kind := strings.NewReplacer("streamable", "", "-", "", "_", "", " ", "").Replace(strings.ToLower(s.Type))
	switch {
	case (s.Command == "") == (s.URL == ""):
		return "", errors.New(`it needs either a "command" or a "url"`)
	case s.Command != "" && (kind == "" || kind == "stdio"):
		return "stdio", nil
	case s.URL != "" && (kind == "" || kind == "http" || kind == "sse"):
		return cmp.Or(kind, "http"), nil
	}
	return "", fmt.Errorf(`its "type" is %q, but must be stdio with a command, or http or sse with a url`, s.Type)
}

// Servers reads the home's mcp.json anew. Other clients keep keys of their own in such a file, so unknown ones pass.
func (c Config) Servers() (map[string]Server, error) {
	path := c.Home.Path(ServersFile)
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	servers, err := parseServers(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w (see docs/mcp-servers.md)", path, err)
	}
	return servers, nil
}

// CheckServers finds the mistakes in the text of an mcp.json.
func CheckServers(text []byte) error {
	servers, err := parseServers(text)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if _, err := servers[name].Transport(); err != nil && !servers[name].Disabled {
			return fmt.Errorf("mcpServers.%s: %w", name, err)
		}
	}
	return nil
}

func parseServers(text []byte) (map[string]Server, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var file struct {
		Servers map[string]Server `json:"mcpServers"`
	}
	var keys map[string]json.RawMessage
	err := cmp.Or(json.Unmarshal(text, &file), json.Unmarshal(text, &keys))
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", lineAt(broken.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(wrong.Offset), cmp.Or(wrong.Field, "the file"), wrong.Value)
	} else if file.Servers == nil && len(keys) > 0 {
		err = errors.New(`the servers must be under the key "mcpServers"`)
	}
	return file.Servers, err
}
