package ledger

import "sync/atomic"

// A watched value can be read cheaply, and waited on for its next change.
type watched[T any] struct{ current atomic.Pointer[version[T]] }

type version[T any] struct {
	value    T
	replaced chan struct{}
}

// watch returns the value, and a channel that is closed when it is set again.
func (w *watched[T]) watch() (T, <-chan struct{}) {
	if w.current.Load() == nil {
		w.current.CompareAndSwap(nil, &version[T]{replaced: make(chan struct{})})
	}
	v := w.current.Load()
	return v.value, v.replaced
}

func (w *watched[T]) get() T {
	value, _ := w.watch()
	return value
}

func (w *watched[T]) set(value T) {
	if old := w.current.Swap(&version[T]{value, make(chan struct{})}); old != nil {
		close(old.replaced)
	}
}
