package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/muyu-harness/muyu/shared/version"
)

type versionCommand struct {
	JSON bool `help:"Print JSON."`
}

func (v versionCommand) Run() error {
	commit, platform := builtFrom(), runtime.GOOS+"/"+runtime.GOARCH
	if v.JSON {
		return printJSON(map[string]string{"version": version.Version, "commit": commit, "go": runtime.Version(), "platform": platform})
	}
	if commit != "" {
		commit += ", "
	}
	_, err := fmt.Printf("muyu %s (%s%s, %s)\n", version.Version, commit, runtime.Version(), platform)
	return err
}

// builtFrom is empty unless the build was made in a git checkout.
func builtFrom() (commit string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	modified := ""
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			commit = fmt.Sprintf("%.12s", s.Value)
		} else if s.Key == "vcs.modified" && s.Value == "true" {
			modified = "+modified"
		}
	}
	return commit + modified
}
