package config

// MCP is the [mcp] section.
type MCP struct{}

func defaultMCP() MCP { return MCP{} }

func (MCP) check() error { return nil }
