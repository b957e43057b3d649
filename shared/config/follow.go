package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/textfile"
)

const (
	// clockGrain is how close two writes may be and still leave a file with the same time.
	clockGrain = 2 * time.Second
	// editorPause is how long an editor may leave the file empty or missing while it saves.
	editorPause = 100 * time.Millisecond
)

// Now returns c with the settings that need no restart as config.toml has them at this moment.
// It costs one stat, so nothing has to watch the file, and no process can lag behind a save.
func (c Config) Now() Config {
	if c.file == nil {
		return c
	}
	saved, _ := c.file.latest(c)
	return c.following(saved)
}

func (c Config) following(saved *Config) Config {
	c.Mode, c.Model, c.Preset, c.Budget, c.Hooks = saved.Mode, saved.Model, saved.Preset, saved.Budget, saved.Hooks
	c.Adapter, c.Providers, c.Shell.providers, c.Web = saved.Adapter, saved.Providers, saved.Providers, saved.Web
	return c
}

// Pending names the sections whose changes wait for a restart, and says why the file is not in force, if it is not.
func (c Config) Pending() (sections []string, problem error) {
	saved, problem := c.file.latest(c)
	inForce := reflect.ValueOf(c.following(saved))
	for field, value := range reflect.ValueOf(*saved).Fields() {
		if name := field.Tag.Get("toml"); name != "-" && name != "" && !reflect.DeepEqual(value.Interface(), inForce.FieldByIndex(field.Index).Interface()) {
			sections = append(sections, name)
		}
	}
	return sections, problem
}

// Derive returns a function that gives what build makes of the settings of the moment. It builds
// at first use, and again when part of them has changed. Work under way keeps what it was given.
func Derive[T any](c Config, part func(Config) any, build func(Config) T) func() T {
	var (
		mu    sync.Mutex
		from  any
		built T
	)
	return func() T {
		mu.Lock()
		defer mu.Unlock()
		now := c.Now()
		if p := part(now); !reflect.DeepEqual(p, from) {
			from, built = p, build(now)
		}
		return built
	}
}

// file is what a process knows of config.toml.
type file struct {
	mu      sync.Mutex
	seen    fs.FileInfo // nil if there was none
	settled bool        // any later write will show in a stat
	text    []byte
	good    *Config
	problem error
}

func (f *file) latest(c Config) (*Config, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, _ := os.Stat(c.Home.Path(FileName))
	if f.settled && unchanged(f.seen, info) {
		return f.good, f.problem
	}
	f.seen, f.settled = info, info == nil || time.Since(info.ModTime()).Abs() > clockGrain
	text, err := ReadFile(c.Home.Path(FileName))
	if err == nil && len(text) == 0 && len(f.text) > 0 {
		time.Sleep(editorPause)
		text, err = ReadFile(c.Home.Path(FileName))
	}
	f.settled = f.settled && err == nil // the fault may pass
	if err == nil && f.problem == nil && f.good != nil && bytes.Equal(text, f.text) {
		return f.good, nil
	}
	var saved *Config
	if f.text = text; err == nil {
		saved, err = parseFile(c.Home, text)
	}
	if err == nil {
		keepGood(c, text)
	} else {
		if f.good != nil && (f.problem == nil || f.problem.Error() != err.Error()) {
			c.Log.Warn("the last good settings stay in force", "error", err)
		}
		saved = lastGood(c.Home)
	}
	if f.problem = err; saved != nil {
		f.good = saved
	}
	return f.good, f.problem
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

func goodCopy(dir home.Dir) string { return dir.Path("run", "config.good") }

// keepGood is for the processes that next look when the file is broken, and those that restart then.
func keepGood(c Config, text []byte) {
	if kept, err := os.ReadFile(goodCopy(c.Home)); err == nil && bytes.Equal(kept, text) {
		return
	}
	if err := textfile.Write(goodCopy(c.Home), text); err != nil {
		c.Log.Debug("no copy of the settings is kept", "error", err)
	}
}

func lastGood(dir home.Dir) *Config {
	text, err := os.ReadFile(goodCopy(dir))
	if err != nil {
		return nil
	}
	saved, _ := parseFile(dir, text)
	return saved
}

// ReadFile reads a file of settings. One that does not exist is empty.
func ReadFile(path string) ([]byte, error) {
	text, err := textfile.Read(path, MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
