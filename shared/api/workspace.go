package api

// InspectWorkspace looks at a folder before a session starts in it.
var InspectWorkspace = declare[FolderRef, Workspace](Spec{
	Name: "workspace.inspect", Scope: Read, Owner: "runner", Route: "GET /api/workspace",
	Doc: "Check a folder, and say how commands would run in it. With no `cwd`, the folder that Muyu started in.",
})

// FolderRef names a folder by its absolute path.
type FolderRef struct {
	Cwd    string `json:"cwd,omitempty"`
	Runner string `json:"runner,omitempty"` // a named one, whose host has the folder
}

// Workspace describes a folder.
type Workspace struct {
	Cwd     string   `json:"cwd"` // absolute, with links resolved
	OS      string   `json:"os"`
	Shell   string   `json:"shell"`
	Branch  string   `json:"branch,omitempty"`
	Sandbox bool     `json:"sandbox"`
	Gaps    []string `json:"gaps,omitempty"` // why there is no sandbox, or what it cannot enforce
}
