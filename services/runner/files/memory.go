package files

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// version is the part of a result's data that says which content of a file the caller now knows.
type version struct {
	Path    string `json:"path"`
	Version string `json:"version,omitempty"`
}

// knowledge is what a session knows of a file. Version is empty if it knows nothing.
type knowledge struct {
	version string
	read    bool // it has read the file, not only written to it
}

// memory folds what each session knows from its results in the log, so that a restart forgets nothing.
type memory struct {
	conn *api.Conn

	mu       sync.Mutex
	sessions map[string]*known
}

type known struct {
	mu     sync.Mutex
	cursor int64
	files  map[string]knowledge
}

// maxSessions bounds the memory. A session that is dropped is folded again when it is needed.
const maxSessions = 100

func (m *memory) session(name string) *known {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[name] == nil {
		if m.sessions == nil || len(m.sessions) >= maxSessions {
			m.sessions = map[string]*known{}
		}
		m.sessions[name] = &known{files: map[string]knowledge{}}
	}
	return m.sessions[name]
}

func (m *memory) recall(ctx context.Context, session, name string) (knowledge, error) {
	k := m.session(session)
	k.mu.Lock()
	defer k.mu.Unlock()
	query := api.Query{Session: session, After: k.cursor, Type: event.TypeToolFinished + "," + event.TypeHistoryInherited}
	err := eventlog.Each(ctx, m.conn, query, false, func(records []eventlog.Record) error {
		for _, record := range records {
			if k.cursor = record.Seq(); bytes.Contains(record, []byte(`"version":"`)) {
				_, payload, _ := record.Decode()
				k.learn(payload)
			}
		}
		return nil
	})
	return k.files[name], err
}

func (k *known) learn(payload any) {
	if past, ok := payload.(*event.HistoryInherited); ok { // a fork knows what its original had read
		for _, e := range past.Body.Events {
			if inherited, err := e.Payload(); err == nil {
				k.learn(inherited)
			}
		}
	}
	result, ok := payload.(*event.ToolFinished)
	var v version
	if ok && (result.Tool == "read" || result.Tool == "write" || result.Tool == "edit") && json.Unmarshal(result.Body.Data, &v) == nil {
		k.files[v.Path] = knowledge{v.Version, result.Tool == "read" || k.files[v.Path].read}
	}
}
