// Package recent keeps a few values for a short time, in memory only.
package recent

import (
	"slices"
	"sync"
	"time"
)

// Cache holds the Size newest values, each for Life.
type Cache[K comparable, V any] struct {
	Size int
	Life time.Duration

	mu      sync.Mutex
	entries []*entry[K, V] // oldest first
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	expiry *time.Timer // frees the value even if the cache is never used again
}

// Get returns the value last put under key, if it is still kept.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range slices.Backward(c.entries) {
		if e.key == key {
			return e.value, true
		}
	}
	return value, false
}

// Put keeps a value, at the cost of the oldest if the cache is full.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) == c.Size {
		c.entries[0].expiry.Stop()
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	e := &entry[K, V]{key: key, value: value}
	e.expiry = time.AfterFunc(c.Life, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.entries = slices.DeleteFunc(c.entries, func(other *entry[K, V]) bool { return other == e })
	})
	c.entries = append(c.entries, e)
}
