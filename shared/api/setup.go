package api

import "github.com/muyu-harness/muyu/shared/event"

// The operations that show what a new session would be given.
var (
	ReadGuidance = declare[FolderRef, Guidance](Spec{
		Name: "workspace.guidance", Scope: Read, Owner: "runner", Route: "GET /api/workspace/guidance",
		Doc: "The instruction files and skills that a session in a folder gets.",
	})
	ListPresets = declare[None, PresetList](Spec{
		Name: "preset.list", Scope: Read, Owner: "agent", Route: "GET /api/presets",
		Doc: "List the presets, built in and the user's.",
	})
)

// Guidance is what people have written for agents, the most general first.
type Guidance struct {
	Instructions []Instructions `json:"instructions"`
	Skills       []Skill        `json:"skills"`
}

// Instructions is an AGENTS.md or CLAUDE.md.
type Instructions struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Skill is a SKILL.md. One with a Problem is not offered to the model.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Problem     string `json:"problem,omitempty"`
}

// PresetList is sorted by name.
type PresetList struct {
	Default string   `json:"default"`
	Presets []Preset `json:"presets"`
}

// Preset is a named prompt, model, mode and tool set. What it leaves empty follows the user's settings.
type Preset struct {
	Name        string     `json:"name" toml:"-"`
	Description string     `json:"description" toml:"description"`
	Prompt      string     `json:"prompt,omitempty" toml:"prompt"` // added to the system prompt
	Model       string     `json:"model,omitempty" toml:"model"`
	Mode        event.Mode `json:"mode,omitempty" toml:"mode"`
	Tools       []string   `json:"tools,omitempty" toml:"tools"`     // names or patterns; absent is all
	Without     []string   `json:"without,omitempty" toml:"without"` // likewise, taken out again
	Problem     string     `json:"problem,omitempty" toml:"-"`       // why it cannot be used
}
