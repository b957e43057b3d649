package ui

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// settings edits the home's files. The services find a change for themselves, as they do an editor's.
type settings struct {
	cfg    config.Config
	conn   *api.Conn
	saving sync.Mutex
}

// settingsFile is one that may be edited.
type settingsFile struct {
	name, path string
	preset     bool
	check      func(context.Context, []byte) error
}

func serveSettings(cfg config.Config, conn *api.Conn) {
	s := &settings{cfg: cfg, conn: conn}
	api.ShowSettings.Handle(conn, s.show)
	api.SetSettings.Handle(conn, s.set)
	api.ReadSettingsFile.Handle(conn, func(_ context.Context, req api.SettingsFileRef) (api.SettingsFile, error) {
		f, text, err := s.open(req.File)
		return api.SettingsFile{Path: f.path, Text: string(text), Version: versionOf(text)}, err
	})
	api.SaveSettingsFile.Handle(conn, func(ctx context.Context, req api.SettingsSave) (api.None, error) {
		s.saving.Lock()
		defer s.saving.Unlock()
		f, _, err := s.open(req.File)
		if err != nil {
			return api.None{}, err
		}
		text := strings.ReplaceAll(strings.TrimPrefix(req.Text, "\ufeff"), "\r\n", "\n")
		return api.None{}, s.save(ctx, f, []byte(text), req.Version)
	})
}

func versionOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func (s *settings) show(context.Context, api.None) (api.Settings, error) {
	values, err := s.cfg.Now().Values()
	defaults, defaultsErr := config.Default(s.cfg.Home).Values()
	restart, problem := s.cfg.Pending()
	reply := api.Settings{Values: values, Defaults: defaults, Restart: restart, Presets: slices.Sorted(maps.Keys(s.presetFiles()))}
	if problem != nil {
		reply.Problem = problem.Error()
	}
	return reply, errors.Join(err, defaultsErr)
}

func (s *settings) set(ctx context.Context, req api.SettingsChange) (api.None, error) {
	s.saving.Lock()
	defer s.saving.Unlock()
	f, text, err := s.open(config.FileName)
	if err != nil {
		return api.None{}, err
	}
	version := versionOf(text)
	for _, key := range slices.Sorted(maps.Keys(req.Values)) {
		if text, err = config.Set(text, key, req.Values[key]); err != nil {
			return api.None{}, api.Errorf(api.Invalid, "%v", err)
		}
	}
	return api.None{}, s.save(ctx, f, text, version)
}

// presetFiles is by preset, whose name is in lower case whatever its file's is.
func (s *settings) presetFiles() map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(s.cfg.Home.Path("presets")) // there need be none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml"); ok {
			files[name] = entry.Name()
		}
	}
	return files
}

func (s *settings) open(name string) (f settingsFile, text []byte, err error) {
	f = settingsFile{name: name, path: s.cfg.Home.Path(name)}
	preset := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(name, "presets/"), ".toml"))
	switch existing := s.presetFiles()[preset]; {
	case name == config.FileName:
		f.check = s.checkConfig
	case name == config.ServersFile:
		f.check = func(_ context.Context, text []byte) error { return config.CheckServers(text) }
	case strings.ToLower(name) == "presets/"+preset+".toml" && (existing != "" || event.ValidName(preset)):
		f.preset, f.path = true, s.cfg.Home.Path("presets", cmp.Or(existing, preset+".toml"))
		f.check = func(_ context.Context, text []byte) error { return s.checkPreset(preset, text) }
	default:
		return f, nil, api.Errorf(api.Invalid, "the file must be config.toml, mcp.json or presets/NAME.toml, with a NAME of %s", event.NameRule)
	}
	if text, err = config.ReadFile(f.path); err != nil {
		return f, nil, api.Errorf(api.Conflict, "%v", err)
	}
	return f, text, nil
}

// checkConfig also refuses a new default preset with which no session could start.
func (s *settings) checkConfig(ctx context.Context, text []byte) error {
	parsed, err := config.Parse(s.cfg.Home, text)
	if err != nil || parsed.Preset == "" || parsed.Preset == s.cfg.Now().Preset {
		return err
	}
	list, err := api.ListPresets.Call(ctx, s.conn, api.None{})
	if err == nil && !slices.ContainsFunc(list.Presets, func(p api.Preset) bool { return strings.EqualFold(p.Name, parsed.Preset) }) {
		return config.Locate(text, fmt.Errorf("preset is %q, but there is none of that name", parsed.Preset))
	}
	return err
}

func (s *settings) checkPreset(name string, text []byte) error {
	switch {
	case len(text) > config.MaxPreset:
		return errors.New("it is over 256 KiB; shorten it")
	case len(text) == 0 && strings.EqualFold(name, s.cfg.Now().Preset):
		return errors.New("it is the default preset; choose another default first")
	}
	return config.ParsePreset(text, &api.Preset{})
}

func (s *settings) save(ctx context.Context, f settingsFile, text []byte, version string) error {
	if len(text) > config.MaxFile {
		return api.Errorf(api.TooLarge, "%s would be over %d KiB; shorten it", f.name, config.MaxFile>>10)
	}
	if err := f.check(ctx, text); err != nil {
		return api.Errorf(api.Invalid, "%s was not saved: %v", f.name, err)
	}
	old, err := config.ReadFile(f.path)
	switch {
	case err != nil:
	case versionOf(old) != version:
		err = api.Errorf(api.Conflict, "%s was not saved, because it has changed since it was read; read it again", f.name)
	case f.preset && len(text) == 0:
		err = os.RemoveAll(f.path) // a regular file, or none
	default:
		err = cmp.Or(os.MkdirAll(filepath.Dir(f.path), 0o700), textfile.Write(f.path, text))
	}
	if err != nil {
		return err
	}
	s.cfg.Now() // which makes these the last good settings
	_, err = eventlog.Append(ctx, s.conn, event.New(event.NewID(), "", event.SettingsSaved{File: f.name}))
	return err
}
