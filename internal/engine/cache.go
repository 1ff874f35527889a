package engine

import "sync"

// generationBytes is roughly the most that one generation of a cache holds.
const generationBytes = 16 << 20

// cache keeps what was made from SQL text and recently used, in two generations. Its zero value is ready.
type cache[K comparable, V any] struct {
	mutex      sync.Mutex
	young, old map[K]V
	bytes      int // of the young generation
}

// get finds an entry that was made from a text of the given length.
func (c *cache[K, V]) get(key K, textLength int) (V, bool) {
	c.mutex.Lock()
	entry, young := c.young[key]
	found := young
	if !young {
		entry, found = c.old[key]
	}
	c.mutex.Unlock()
	if found && !young {
		c.put(key, entry, textLength)
	}
	return entry, found
}

func (c *cache[K, V]) put(key K, entry V, textLength int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.young == nil || c.bytes > generationBytes {
		c.young, c.old, c.bytes = map[K]V{}, c.young, 0
	}
	c.young[key] = entry
	c.bytes += 1024 + 32*textLength
}

// remember returns the entry for a key, making it if need be. Failures are not kept.
func (c *cache[K, V]) remember(key K, textLength int, create func() (V, error)) (V, error) {
	if entry, found := c.get(key, textLength); found {
		return entry, nil
	}
	entry, err := create()
	if err == nil {
		c.put(key, entry, textLength)
	}
	return entry, err
}
