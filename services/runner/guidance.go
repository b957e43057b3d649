package runner

import (
	"context"

	"github.com/muyu-harness/muyu/services/runner/guidance"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// serveGuidance handles the operation, and returns the tool that loads skills.
func serveGuidance(cfg config.Config, conn *api.Conn) tool.Tool {
	api.ReadGuidance.Handle(conn, func(_ context.Context, req api.FolderRef) (api.Guidance, error) {
		folder, err := resolveFolder(req.Cwd)
		if err != nil {
			return api.Guidance{}, api.Errorf(api.Invalid, "cannot work in %q: %v", req.Cwd, err)
		}
		return guidance.Read(cfg, folder)
	})
	return guidance.SkillTool(cfg)
}
