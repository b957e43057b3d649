// Package config reads the user's settings: config.toml in the home, and the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// The files of settings in the home, and their greatest sizes.
const (
	FileName    = "config.toml"
	ServersFile = "mcp.json"
	MaxFile     = 1 << 20
	MaxPreset   = 256 << 10
)

// Config is all that a service is given, as it was at its start; see [Config.Now]. Each section has a file of its own.
type Config struct {
	Home home.Dir     `toml:"-"`
	Log  *slog.Logger `toml:"-"`
	// Run names this run of the stack. A service that is restarted keeps it.
	Run string `toml:"-"`
	// Name tells this runner or tools process from the stack's own, which has none.
	Name string `toml:"-"`
	file *file

	Mode      event.Mode `toml:"mode"`
	Model     string     `toml:"model"`
	Preset    string     `toml:"preset"`
	Ports     Ports      `toml:"ports"`
	Bus       Bus        `toml:"bus"`
	Hooks     Hooks      `toml:"hooks"`
	Adapter   Adapter    `toml:"adapter"`
	Providers Providers  `toml:"providers"`
	Login     Login      `toml:"login"`
	Budget    Budget     `toml:"budget"`
	MCP       MCP        `toml:"mcp"`
	Sessions  Sessions   `toml:"sessions"`
	Shell     Shell      `toml:"shell"`
	Sandbox   Sandbox    `toml:"sandbox"`
	Undo      Undo       `toml:"undo"`
	Web       Web        `toml:"web"`
}

// Default is the configuration of a home with no config.toml.
func Default(dir home.Dir) Config {
	return Config{
		Home: dir, Log: slog.Default(), Run: cmp.Or(os.Getenv(home.RunVariable), event.NewID()), Mode: event.Auto,
		Ports: defaultPorts(), Adapter: defaultAdapter(), Login: Login{Keychain: true}, Shell: defaultShell(),
		Budget: defaultBudget(), MCP: defaultMCP(), Undo: defaultUndo(), Web: defaultWeb(),
	}
}

// Load reads the settings of the home that the environment names. A broken file is
// an error, except in a service of a running stack, which takes the last good one.
func Load() (Config, error) {
	dir, err := home.Open()
	if err != nil {
		return Config{}, err
	}
	if _, err := os.Stat(dir.Path(home.Leaving)); err == nil {
		return Default(dir), errors.New("a restore is under way or was cut short, and nothing is lost; wait for it, or run `muyu restore` again")
	}
	cfg, f := Default(dir), &file{}
	saved, err := f.latest(cfg)
	if saved == nil || err != nil && os.Getenv(home.RunVariable) == "" {
		return cfg, err
	}
	cfg = *saved
	cfg.file = f
	return cfg, nil
}

func parseFile(dir home.Dir, text []byte) (*Config, error) {
	cfg, err := Parse(dir, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w (see docs/settings.md)", dir.Path(FileName), err)
	}
	if err := cfg.Ports.fromEnv(); err != nil {
		return nil, err
	}
	return &cfg, nil
}

// Parse lays the text of a config.toml over the defaults.
func Parse(dir home.Dir, text []byte) (Config, error) {
	cfg := Default(dir)
	err := cfg.parse(text)
	return cfg, err
}

func (c *Config) parse(data []byte) error {
	if err := textfile.DecodeTOML(data, c); err != nil {
		return err
	}
	c.Mode = event.Mode(strings.ToLower(string(c.Mode)))
	c.Shell.providers = c.Providers
	return Locate(data, errors.Join(c.Mode.Check(), c.Ports.check(), c.Bus.check(), c.Hooks.check(),
		c.Adapter.check(), c.Providers.check(), c.Login.check(),
		c.Budget.check(), c.MCP.check(), c.Sessions.check(), c.Shell.check(), c.Undo.check(), c.Web.check()))
}

// within checks a numeric setting.
func within[N int | int64 | float64](key string, value, low, high N) error {
	if inside := value >= low && value <= high; !inside { // NaN is not
		return fmt.Errorf("%s is %v, but must be from %d to %d", key, value, int64(low), int64(high))
	}
	return nil
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
