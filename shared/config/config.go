// Package config reads the user's settings: config.toml in the home, and the environment.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// Config is all that a service is given. Each section has a file of its own.
type Config struct {
	Home home.Dir     `toml:"-"`
	Log  *slog.Logger `toml:"-"`
	// Run names this run of the stack. A service that is restarted keeps it.
	Run string `toml:"-"`

	Mode      event.Mode `toml:"mode"`
	Model     string     `toml:"model"`
	Preset    string     `toml:"preset"`
	Ports     Ports      `toml:"ports"`
	Adapter   Adapter    `toml:"adapter"`
	Providers Providers  `toml:"providers"`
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
		Ports: defaultPorts(), Adapter: defaultAdapter(), Shell: defaultShell(),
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
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cfg, err
	}
	if err := cfg.parse(data); err != nil {
		return cfg, fmt.Errorf("%s: %w (see docs/settings.md)", path, err)
	}
	return cfg, cfg.Ports.fromEnv()
}

func (c *Config) parse(data []byte) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q; correct or remove it", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		if strings.Contains(broken.Error(), "struct field") {
			return fmt.Errorf("line %d: %s has a value of the wrong type; correct it", line, strings.Join(broken.Key(), "."))
		}
		return fmt.Errorf("line %d: %s; correct that line", line, strings.TrimPrefix(broken.Error(), "toml: "))
	}
	c.Mode = event.Mode(strings.ToLower(string(c.Mode)))
	return errors.Join(err, c.Mode.Check(), c.Ports.check(), c.Adapter.check(), c.Providers.check(),
		c.Budget.check(), c.MCP.check(), c.Sessions.check(), c.Shell.check(), c.Undo.check(), c.Web.check())
}

// within checks a numeric setting.
func within[N int | int64](key string, value, low, high N) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %d, but must be from %d to %d", key, value, low, high)
	}
	return nil
}
