package search

import (
	"encoding/json"
	"log/slog"
	"os"
	"sync"
	"time"
)

// health is what is remembered of an engine. It holds no query.
type health struct {
	Asked    time.Time `json:"asked"`             // when its last request ended
	Fault    Kind      `json:"fault,omitempty"`   // how that request failed
	Until    time.Time `json:"until,omitzero"`    // the end of its rest
	Failures int       `json:"failures,omitzero"` // in a row
}

// resting ends when the clock is set back to before the rest began, which would otherwise lengthen it.
func (h health) resting() bool { return time.Now().Before(h.Until) && !time.Now().Before(h.Asked) }

// failed rests an engine for longer each time, so that one which a network
// never reaches is hardly tried, and one with a passing fault soon is.
func (h health) failed(kind Kind) health {
	rests := []time.Duration{10 * time.Minute, time.Hour, 6 * time.Hour, 48 * time.Hour}
	now, earlier := time.Now(), min(max(h.Failures, 0), len(rests)-1)
	return health{Asked: now, Fault: kind, Until: now.Add(rests[earlier]), Failures: earlier + 1}
}

// chart keeps the engines' health in a file, because a stack may live for only one command.
type chart struct {
	path string
	log  *slog.Logger
	mu   sync.Mutex
}

func (c *chart) get(key string) health {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.load()[key]
}

func (c *chart) set(key string, h health) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.load()
	all[key] = h
	data, err := json.Marshal(all)
	if err == nil {
		err = os.WriteFile(c.path, data, 0o600)
	}
	if err != nil {
		c.log.Warn("search engines' health not saved", "error", err)
	}
}

// load takes a missing or damaged file for a clean slate.
func (c *chart) load() map[string]health {
	var all map[string]health
	if data, err := os.ReadFile(c.path); err != nil || json.Unmarshal(data, &all) != nil || all == nil {
		return map[string]health{}
	}
	return all
}
