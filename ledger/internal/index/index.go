// Package index knows which seals of a log are taken, where each game's entries
// are, and which games are open.
//
// The newest stretches of the log are indexed in memory, and the rest in a
// Pebble database. That database is disposable: it has no write-ahead log, it is
// stamped with the leaf hash of the last entry that it covers, and it is built
// again from the log whenever it is missing, damaged or stamped otherwise.
package index

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/rollbook/rollbook/events"
)

// A Source hands each the log's entries from one index up to another, in order.
type Source func(ctx context.Context, from, to int64, each func([]*events.Entry) error) error

// An Index is safe for concurrent use. A look-up sees all that was added.
type Index struct {
	disk *disk

	committing sync.Mutex

	mu      sync.RWMutex
	pending []*stretch // not on disk yet, oldest first; only the last one grows
}

// Open opens the index in a folder, and brings it to the first size entries of
// source. It goes back to source, for entries that were committed, whenever it
// finds damage.
func Open(ctx context.Context, dir string, size int64, source Source, log *slog.Logger) (*Index, error) {
	d, err := openDisk(ctx, dir, size, source, log)
	if err != nil {
		return nil, err
	}
	return &Index{disk: d, pending: []*stretch{newStretch(size)}}, nil
}

// Add indexes the log's next entries, in memory.
func (x *Index) Add(entries []*events.Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.newest().add(entries); x.newest().full() {
		x.cut()
	}
}

func (x *Index) newest() *stretch { return x.pending[len(x.pending)-1] }

func (x *Index) cut() {
	if s := x.newest(); s.to > s.from {
		x.pending = append(x.pending, newStretch(s.to))
	}
}

// Commit ends the growing stretch, and moves to disk those that end at or before
// size. After an error they stay in memory for the next call.
func (x *Index) Commit(size int64) error {
	x.committing.Lock()
	defer x.committing.Unlock()

	x.mu.Lock()
	if x.newest().from < size {
		x.cut()
	}
	ended := x.pending[:len(x.pending)-1]
	x.mu.Unlock()

	for _, s := range ended {
		if s.to > size {
			break
		}
		if err := x.disk.store(s); err != nil {
			return err
		}
		x.mu.Lock()
		x.pending[0] = nil
		x.pending = x.pending[1:]
		x.mu.Unlock()
	}
	return x.disk.maintain()
}

// ErrClosed is the error of a look-up after [Index.Close].
var ErrClosed = errors.New("the index is closed")

// Close saves what was committed.
func (x *Index) Close() error { return x.disk.close() }
