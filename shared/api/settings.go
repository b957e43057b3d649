package api

// The operations on the home's files of settings. Even reading needs the owner, since they may hold secrets.
var (
	ShowSettings = declare[None, Settings](Spec{
		Name: "settings.show", Scope: Owner, Owner: "ui", Route: "GET /api/settings",
		Doc: "The simple settings in force, by dotted key, and what in `config.toml` is not in force.",
	})
	SetSettings = declare[SettingsChange, None](Spec{
		Name: "settings.set", Scope: Owner, Owner: "ui", Route: "PATCH /api/settings",
		Doc: "Set dotted keys in `config.toml`, all or none, and keep the rest of its text. `null` removes a key.",
	})
	ReadSettingsFile = declare[SettingsFileRef, SettingsFile](Spec{
		Name: "settings.read", Scope: Owner, Owner: "ui", Route: "GET /api/settings/file",
		Doc: "Read `config.toml`, `mcp.json` or `presets/NAME.toml`.",
	})
	SaveSettingsFile = declare[SettingsSave, None](Spec{
		Name: "settings.save", Scope: Owner, Owner: "ui", Route: "PUT /api/settings/file",
		Doc: "Check and save such a file, unless it has changed since `version` was read. An empty text removes a preset.",
	})
)

// Settings is how config.toml stands.
type Settings struct {
	Values   map[string]any `json:"values"`
	Defaults map[string]any `json:"defaults"`
	Restart  []string       `json:"restart,omitempty"` // the sections whose changes wait for one
	Problem  string         `json:"problem,omitempty"` // why the last good settings are in force instead
	Presets  []string       `json:"presets,omitempty"` // those that have a file in the home
}

// SettingsChange has new values by dotted key.
type SettingsChange struct {
	Values map[string]any `json:"values"`
}

// SettingsFileRef names a file in the home.
type SettingsFileRef struct {
	File string `json:"file"`
}

// SettingsFile is empty if it does not exist.
type SettingsFile struct {
	Path    string `json:"path"`
	Text    string `json:"text"`
	Version string `json:"version"`
}

// SettingsSave replaces the text that had Version.
type SettingsSave struct {
	File    string `json:"file"`
	Text    string `json:"text"`
	Version string `json:"version"`
}
