package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// cache is a folder that a build tool cannot work without. Its neighbours stay
// read-only: ~/.cache, ~/.cargo and ~/go also hold code that the user's own shell runs.
type cache struct {
	program, path string
	writable      bool // if not, it holds code, and only has to exist
}

// caches finds the build caches as the tools themselves would in this environment.
func caches(env []string) []cache {
	at := func(variable string, otherwise ...string) string {
		if paths := filepath.SplitList(getenv(env, variable)); len(paths) > 0 && filepath.IsAbs(paths[0]) {
			return filepath.Clean(paths[0])
		}
		return filepath.Join(otherwise...)
	}
	const writable, readOnly = true, false
	user := at("HOME", "/nonexistent")
	xdg := at("XDG_CACHE_HOME", user, ".cache")
	native, data := xdg, at("XDG_DATA_HOME", user, ".local/share")
	modules, profiles := data+"/powershell/Modules", at("XDG_CONFIG_HOME", user, ".config")+"/powershell"
	if runtime.GOOS == "darwin" {
		native, data = user+"/Library/Caches", user+"/Library"
	}
	gopath, cargo := at("GOPATH", user, "go"), at("CARGO_HOME", user, ".cargo")
	return []cache{
		{"go", at("GOCACHE", native, "go-build"), writable},
		{"go", at("GOMODCACHE", gopath, "pkg/mod"), writable},
		{"go", gopath + "/pkg/sumdb", writable},
		{"golangci-lint", at("GOLANGCI_LINT_CACHE", native, "golangci-lint"), writable},
		{"npm", at("npm_config_cache", at("NPM_CONFIG_CACHE", user, ".npm")), writable},
		{"npm", native + "/node-gyp", writable},
		{"corepack", at("COREPACK_HOME", xdg, "node/corepack"), writable},
		{"pnpm", native + "/pnpm", writable},
		{"pnpm", at("PNPM_HOME", data, "pnpm") + "/store", writable},
		{"yarn", at("YARN_CACHE_FOLDER", native, "yarn"), writable},
		{"bun", user + "/.bun/install/cache", writable},
		{"deno", at("DENO_DIR", native, "deno"), writable},
		{"pip", at("PIP_CACHE_DIR", native, "pip"), writable},
		{"uv", at("UV_CACHE_DIR", xdg, "uv"), writable},
		{"cargo", cargo + "/registry", writable},
		{"cargo", cargo + "/git", writable},
		{"mvn", user + "/.m2/repository", writable},
		{"ccache", at("CCACHE_DIR", native, "ccache"), writable},
		{"pwsh", xdg + "/powershell", writable},
		{"pwsh", modules, readOnly},
		{"pwsh", profiles, readOnly},
	}
}

// ensure reports whether the folder is there. A confined tool could not make
// it, so it is made here, but only for a tool that is installed.
func (c cache) ensure(env []string) bool {
	if exists(c.path) {
		return true
	}
	installed := slices.ContainsFunc(filepath.SplitList(getenv(env, "PATH")), func(folder string) bool {
		return exists(filepath.Join(folder, c.program))
	})
	return installed && os.MkdirAll(c.path, 0o750) == nil
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:]
		}
	}
	return ""
}
