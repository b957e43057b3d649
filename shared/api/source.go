package api

// The operations on sources: the MCP servers and plugins' workers that the tools process keeps running.
var (
	ListSources = declare[None, SourceList](Spec{
		Name: "source.list", Scope: Read, Owner: "tools", Route: "GET /api/sources",
		Doc: "List the MCP servers and plugins' workers, with their state and tools.",
	})
	SyncSources = declare[SyncRequest, SourceList](Spec{
		Name: "source.sync", Scope: Owner, Owner: "tools", Route: "POST /api/sources/sync",
		Doc: "Read `mcp.json` and the plugins anew, start and stop what has changed, and wait briefly for new tools. With `wait`, wait until none is starting.",
	})
)

// SyncRequest says how long to wait.
type SyncRequest struct {
	Wait bool `json:"wait,omitempty"`
}

// SourceList is sorted by name.
type SourceList struct {
	Sources []Source `json:"sources"`
	Problem string   `json:"problem,omitempty"` // why mcp.json cannot be read
}

// Source is an MCP server or a plugin's worker.
type Source struct {
	Name     string      `json:"name"`
	Kind     string      `json:"kind"` // "stdio", "http" or "sse" for an MCP server, or "worker"
	Plugin   string      `json:"plugin,omitempty"`
	State    SourceState `json:"state"`
	Problem  string      `json:"problem,omitempty"` // its last failure
	Restarts int         `json:"restarts"`
	Tools    []string    `json:"tools"`
}

// SourceState is how a source is doing.
type SourceState string

// The states. An idle source starts with the next session or call, and a failed one is tried again.
const (
	SourceIdle     SourceState = "idle"
	SourceStarting SourceState = "starting"
	SourceReady    SourceState = "ready"
	SourceFailed   SourceState = "failed"
	SourceDisabled SourceState = "disabled"
)

// Values lists the states.
func (SourceState) Values() []string {
	return []string{"idle", "starting", "ready", "failed", "disabled"}
}
