package api

// FindPaths completes a file's name for a person who is typing it.
var FindPaths = declare[PathsRequest, PathList](Spec{
	Name: "workspace.paths", Scope: Owner, Owner: "runner", Route: "GET /api/workspace/paths",
	Doc: "The 20 files and folders, not ignored, whose paths best match `text`. It looks for at most a second.",
})

// PathsRequest looks in Cwd, on the runner of Session if one is given.
type PathsRequest struct {
	Cwd     string `json:"cwd"`
	Session string `json:"session,omitempty"`
	Text    string `json:"text,omitempty"`
}

// PathList is relative to the folder, with slashes. A folder's path ends in one.
type PathList struct {
	Paths []string `json:"paths"`
}
