package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/muyu-harness/muyu/shared/config"
)

// These are below the user's home, one to a line or parted by commas.
const (
	credentials = `.muyu,.ssh,.gnupg,.aws,.azure,.kube,.docker,.netrc,.git-credentials,.pypirc,.pgpass,.vault-token
.password-store,.cargo/credentials.toml,.config/gcloud,.config/gh,.config/git/credentials,.claude,.codex
.cargo/credentials,.gem/credentials,.terraform.d/credentials.tfrc.json,.config/glab-cli,.config/rclone,.s3cfg,.my.cnf,.aliyun,.gemini`
	linuxCredentials = `.local/share/keyrings,.local/share/kwalletd,.pki,.mozilla,.config/mozilla,.config/google-chrome
.config/chromium,.config/microsoft-edge,.config/BraveSoftware,.config/vivaldi,.config/opera,snap/firefox,snap/chromium,.var/app`
	macCredentials = `Library/Keychains,Library/Cookies,Library/Safari,Library/Containers/com.apple.Safari
Library/Application Support/Google/Chrome,Library/Application Support/Chromium,Library/Application Support/Firefox
Library/Application Support/Microsoft Edge,Library/Application Support/BraveSoftware,Library/Application Support/Arc`
	windowsCredentials = `_netrc,AppData/Roaming/Microsoft/Credentials,AppData/Local/Microsoft/Credentials,AppData/Roaming/Microsoft/Protect
AppData/Roaming/gnupg,AppData/Roaming/gcloud,AppData/Roaming/GitHub CLI,AppData/Roaming/Mozilla,AppData/Local/Google/Chrome/User Data
AppData/Local/Microsoft/Edge/User Data,AppData/Local/BraveSoftware,AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine`
	// People export their provider's key in these.
	shellFiles = `.bashrc,.bash_profile,.profile,.zshrc,.zshenv,.zprofile,.config/fish,.bash_history,.zsh_history`
)

// hiddenPaths lists what confined work may not read, Muyu's home first.
func hiddenPaths(cfg config.Config, workspace string) []string {
	hidden := []string{resolve(string(cfg.Home))}
	for _, path := range cfg.Sandbox.Hidden {
		hidden = append(hidden, resolve(path.Abs))
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return hidden
	}
	user = resolve(user)
	system := map[string]string{"linux": linuxCredentials, "darwin": macCredentials, "windows": windowsCredentials}[runtime.GOOS]
	hidden = append(hidden, below(user, credentials+","+system)...)
	for _, path := range below(user, shellFiles) {
		// Whoever works in the folder that these link to means to show them.
		if !within(workspace, path) || within(workspace, user) {
			hidden = append(hidden, path)
		}
	}
	return hidden
}

// below resolves a list of names in a folder whose own links are resolved.
func below(folder, names string) (paths []string) {
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' || r == '\n' }) {
		path := filepath.Join(folder, name)
		if exists(path) {
			path = resolve(path)
		}
		paths = append(paths, path)
	}
	return paths
}
