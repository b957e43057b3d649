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
type cache struct{ program, path string }

// caches finds the build caches as the tools themselves would in this environment.
func caches(env []string) []cache {
	at := func(variable string, otherwise ...string) string {
		if paths := filepath.SplitList(getenv(env, variable)); len(paths) > 0 && filepath.IsAbs(paths[0]) {
			return filepath.Clean(paths[0])
		}
		return filepath.Join(otherwise...)
	}
	user := at("HOME", "/nonexistent")
	xdg := at("XDG_CACHE_HOME", user, ".cache")
	native, data := xdg, at("XDG_DATA_HOME", user, ".local/share")
	if runtime.GOOS == "darwin" {
		native, data = user+"/Library/Caches", user+"/Library"
	}
	gopath, cargo := at("GOPATH", user, "go"), at("CARGO_HOME", user, ".cargo")
	return []cache{
		{"go", at("GOCACHE", native, "go-build")},
		{"go", at("GOMODCACHE", gopath, "pkg/mod")},
		{"go", gopath + "/pkg/sumdb"},
		{"golangci-lint", at("GOLANGCI_LINT_CACHE", native, "golangci-lint")},
		{"npm", at("npm_config_cache", at("NPM_CONFIG_CACHE", user, ".npm"))},
		{"npm", native + "/node-gyp"},
		{"corepack", at("COREPACK_HOME", xdg, "node/corepack")},
		{"pnpm", native + "/pnpm"},
		{"pnpm", at("PNPM_HOME", data, "pnpm") + "/store"},
		{"yarn", at("YARN_CACHE_FOLDER", native, "yarn")},
		{"bun", user + "/.bun/install/cache"},
		{"deno", at("DENO_DIR", native, "deno")},
		{"pip", at("PIP_CACHE_DIR", native, "pip")},
		{"uv", at("UV_CACHE_DIR", xdg, "uv")},
		{"cargo", cargo + "/registry"},
		{"cargo", cargo + "/git"},
		{"mvn", user + "/.m2/repository"},
		{"ccache", at("CCACHE_DIR", native, "ccache")},
		{"pwsh", xdg + "/powershell"},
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
