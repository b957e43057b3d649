package api

// ListPlugins only reads. Installing runs other people's code, so it is left to `muyu plugin`, which shows its check first.
var ListPlugins = declare[None, PluginList](Spec{
	Name: "plugin.list", Scope: Read, Owner: "tools", Route: "GET /api/plugins",
	Doc: "List the installed plugins.",
})

// PluginList is sorted by name.
type PluginList struct {
	Plugins []Plugin `json:"plugins"`
}

// Plugin is an installed plugin, and the names of what it brings.
type Plugin struct {
	Name        string   `json:"name"`
	Version     string   `json:"version,omitempty"`
	Description string   `json:"description,omitempty"`
	Source      string   `json:"source"`
	Commit      string   `json:"commit,omitempty"`
	Tools       []string `json:"tools,omitempty"` // of its workers
	Servers     []string `json:"servers,omitempty"`
	Subscribers []string `json:"subscribers,omitempty"`
	Skills      string   `json:"skills,omitempty"` // a folder, as is Presets
	Presets     string   `json:"presets,omitempty"`
	Problem     string   `json:"problem,omitempty"`
}
