// Package config reads the user's settings: config.toml in the home, and the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// Config is all that a service is given. Each section has a file of its own.
type Config struct {
	Home home.Dir     `toml:"-"`
	Log  *slog.Logger `toml:"-"`
	// Run names this run of the stack. A service that is restarted keeps it.
	Run string `toml:"-"`
	// Name tells this runner or tools process from the stack's own, which has none.
	Name string `toml:"-"`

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

// Load reads the settings of the home that the environment names.
func Load() (Config, error) {
	dir, err := home.Open()
	if err != nil {
		return Config{}, err
	}
	cfg, path := Default(dir), dir.Path("config.toml")
	if _, err := os.Stat(dir.Path(home.Leaving)); err == nil {
		return cfg, errors.New("a restore is under way or was cut short, and nothing is lost; wait for it, or run `muyu restore` again")
	}
	data, err := textfile.Read(path, 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cfg, err
	}
	if err := cfg.parse(data); err != nil {
		return cfg, fmt.Errorf("%s: %w (see docs/settings.md)", path, err)
	}
	return cfg, cfg.Ports.fromEnv()
}

func (c *Config) parse(data []byte) error {
	if err := textfile.DecodeTOML(data, c); err != nil {
		return err
	}
	c.Mode = event.Mode(strings.ToLower(string(c.Mode)))
	c.Shell.providers = c.Providers
	return errors.Join(c.Mode.Check(), c.Ports.check(), c.Bus.check(), c.Hooks.check(),
		c.Adapter.check(), c.Providers.check(), c.Login.check(),
		c.Budget.check(), c.MCP.check(), c.Sessions.check(), c.Shell.check(), c.Undo.check(), c.Web.check())
}

// within checks a numeric setting.
func within[N int | int64](key string, value, low, high N) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %d, but must be from %d to %d", key, value, low, high)
	}
	return nil
}
