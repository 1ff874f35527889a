package fn

import "sync"

// Memo wraps the compiler of a pattern argument, so that a call site compiles each pattern once and not for each row.
// The result is safe for concurrent use, and forgets when it has seen many patterns.
func Memo[T any](compile func(pattern string) (T, error)) func(pattern string) (T, error) {
	const capacity = 1024
	type outcome struct {
		compiled T
		err      error
	}
	var mu sync.Mutex
	seen := map[string]outcome{}
	return func(pattern string) (T, error) {
		mu.Lock()
		defer mu.Unlock()
		result, ok := seen[pattern]
		if !ok {
			if len(seen) == capacity {
				clear(seen)
			}
			result.compiled, result.err = compile(pattern)
			seen[pattern] = result
		}
		return result.compiled, result.err
	}
}
