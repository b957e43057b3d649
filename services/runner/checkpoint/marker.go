package checkpoint

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// markers is a folder of notes on work that the next runner must look into if
// this one dies. It is empty after a clean stop, so a start reads nothing else.
type markers string

// The kinds of marker, by their extensions.
const (
	callsKind = ".calls" // the session has run commands, from Call on
	writeKind = ".write" // Call is about to make Changes
	guestKind = ".guest" // Call is among those commands, though another service runs it
	undoKind  = ".undo"  // the session has an undo under way
)

func callsMarker(session string) string { return session + callsKind }
func writeMarker(call string) string    { return call + writeKind }
func guestMarker(call string) string    { return call + guestKind }
func undoMarker(session string) string  { return session + undoKind }

type marker struct {
	Call    api.Call           `json:"call"`
	Changes []event.FileChange `json:"changes,omitempty"`

	name    string
	touched time.Time
}

func (m markers) path(name string) string { return filepath.Join(string(m), name) }

func (m markers) write(name string, note marker) error {
	if err := os.MkdirAll(string(m), 0o700); err != nil {
		return err
	}
	note.Call.Args = nil
	return os.WriteFile(m.path(name), event.JSON(note), 0o600)
}

// A marker that is stale or left over only makes a recovery less sure, so these ignore failures.
func (m markers) touch(name string)  { _ = os.Chtimes(m.path(name), time.Time{}, time.Now()) }
func (m markers) remove(name string) { _ = os.Remove(m.path(name)) }

// list returns the markers by workspace. A torn one was being written before its work began, and is dropped.
func (m markers) list() map[string][]marker {
	found := map[string][]marker{}
	entries, _ := os.ReadDir(string(m))
	for _, e := range entries {
		note := marker{name: e.Name()}
		data, _ := os.ReadFile(m.path(e.Name()))
		if info, err := e.Info(); err == nil && json.Unmarshal(data, &note) == nil {
			note.touched = info.ModTime()
			found[note.Call.Cwd] = append(found[note.Call.Cwd], note)
		} else {
			m.remove(e.Name())
		}
	}
	return found
}

// done removes a marker, unless its work was cut short by the runner's stopping.
func (r *Recorder) done(name string) {
	if r.ctx.Err() == nil {
		r.markers.remove(name)
	}
}
