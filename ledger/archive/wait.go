package archive

import (
	"context"
	"errors"

	"github.com/rollbook/rollbook/events"
)

// ErrClosed ends a wait when the archive is closed.
var ErrClosed = errors.New("the log is closed")

// A signal wakes all who wait for it. It needs the archive's lock, for writing.
type signal struct{ c chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.c == nil {
		s.c = make(chan struct{})
	}
	return s.c
}

func (s *signal) fire() {
	if s.c != nil {
		close(s.c)
		s.c = nil
	}
}

// A watch is a game that somebody waits for.
type watch struct {
	signal
	waiters int
	newest  int64 // its newest entry since the watch began
}

func (a *Archive) wake(entries []*events.Entry) {
	a.grown.fire()
	if len(a.watched) == 0 {
		return
	}
	for _, e := range entries {
		if id, ok := e.GameID(); ok {
			if w := a.watched[id]; w != nil {
				w.newest = e.I
				w.fire()
			}
		}
	}
}

// await waits until done, which runs under the lock at first and after each signal.
func (a *Archive) await(ctx context.Context, s *signal, done func() bool) error {
	for {
		a.mu.Lock()
		if done() {
			a.mu.Unlock()
			return nil
		}
		next := s.next()
		a.mu.Unlock()
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		case <-a.keeper.life.Done():
			return ErrClosed
		}
	}
}

// Wait returns once the log has a size, or more.
func (a *Archive) Wait(ctx context.Context, size int64) error {
	return a.await(ctx, &a.grown, func() bool { return a.size >= size })
}

// WaitGame returns once a game has an entry past an index. No other game's
// entries wake it. It returns [ErrUnknownGame] at once.
func (a *Archive) WaitGame(ctx context.Context, id, after int64) error {
	w := a.watch(id) // before the look-up, so that no entry slips in between
	defer a.unwatch(id, w)
	indexes, err := a.indexesOf(id)
	if err != nil || indexes[len(indexes)-1] > after {
		return err
	}
	return a.await(ctx, &w.signal, func() bool { return w.newest > after })
}

func (a *Archive) watch(id int64) *watch {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.watched[id]
	if w == nil {
		w = new(watch)
		a.watched[id] = w
	}
	w.waiters++
	return w
}

func (a *Archive) unwatch(id int64, w *watch) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if w.waiters--; w.waiters == 0 {
		delete(a.watched, id)
	}
}
