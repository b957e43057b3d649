package browser

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Find returns the path of Chrome, Edge or Chromium.
func Find() (string, error) {
	names := []string{"google-chrome", "google-chrome-stable", "microsoft-edge", "microsoft-edge-stable", "chromium", "chromium-browser"}
	below := func(folders []string, programs ...string) {
		for _, program := range programs {
			for _, folder := range folders {
				if path := filepath.Join(folder, program); filepath.IsAbs(path) {
					names = append(names, path)
				}
			}
		}
	}
	switch runtime.GOOS {
	case "linux":
		if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
			return "", errors.New("no browser can open, since Muyu was started without a display")
		}
	case "darwin":
		below([]string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")}, "Google Chrome.app/Contents/MacOS/Google Chrome",
			"Microsoft Edge.app/Contents/MacOS/Microsoft Edge", "Chromium.app/Contents/MacOS/Chromium")
	case "windows":
		below([]string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData")},
			"Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found no Chrome, Edge or Chromium")
}
