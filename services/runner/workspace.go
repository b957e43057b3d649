package runner

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

func serveWorkspaces(cfg config.Config, conn *api.Conn, shell string) {
	api.InspectWorkspace.Handle(conn, func(_ context.Context, req api.FolderRef) (api.Workspace, error) {
		folder, err := resolveFolder(req.Cwd)
		if err != nil {
			return api.Workspace{}, api.Errorf(api.Invalid, "cannot work in %q: %v; give the absolute path of a folder", req.Cwd, err)
		}
		confined, gaps := sandbox.For(cfg, folder).Status()
		return api.Workspace{Cwd: folder, OS: runtime.GOOS, Shell: shell, Branch: sandbox.Branch(folder), Sandbox: confined, Gaps: gaps}, nil
	})
}

func resolveFolder(path string) (string, error) {
	if path != "" && !filepath.IsAbs(path) {
		return "", api.Errorf(api.Invalid, "the path is relative")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", api.Errorf(api.Invalid, "it is not a folder")
	}
	return path, nil
}
