// Package archive keeps a log's local copy, and is its whole read side, for a
// ledger and for a mirror alike. It joins the tiles, the index, and the entries
// in memory that are in neither yet.
//
// Entries go through three steps: [Archive.Append] makes them visible,
// [Archive.Flush] puts them in tiles, and [Archive.Publish] shows those tiles
// under a signed checkpoint.
//
// Whatever is read from a tile is first checked against the tree. A damaged tile
// is repaired or refused, and a damaged index is built again.
package archive

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/index"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A Config says where an archive is. The caller keeps other processes out of it.
type Config struct {
	LogDir   string // the published log
	IndexDir string // deleted whenever the index is built again
	Log      *slog.Logger

	// Refill returns the true entries from one index up to another, to repair
	// tiles that are damaged or missing. It may be nil. It is called from any
	// goroutine, for at most 65,536 entries.
	Refill func(ctx context.Context, from, to int64) ([][]byte, error)
}

// An Archive is safe for concurrent use, but for Append, which has one caller.
// The entries that it takes and returns are shared, and nobody changes them.
type Archive struct {
	log   *slog.Logger
	index *index.Index

	flushing sync.Mutex
	writer   *tiles.Writer

	publishing sync.Mutex
	keeper     keeper

	mu              sync.RWMutex
	genesis, newest *events.Entry
	tail            []*events.Entry // the newest entries: all that are not flushed, and some that are
	size            int64
	flushed         *tiles.Tree
	shown           shown
	grown           signal
	published       signal
	watched         map[int64]*watch
}

// Open opens the copy at exactly the tree of a checkpoint, and publishes that if
// it is signed. The zero Checkpoint is an empty log. Tiles past the tree are
// leftovers, but a folder that has published a later tree is refused.
func Open(ctx context.Context, config Config, promised trust.Checkpoint) (*Archive, error) {
	a := &Archive{log: cmp.Or(config.Log, slog.Default()), size: promised.Size, watched: map[int64]*watch{}}
	var err error
	if a.writer, err = tiles.Resume(ctx, config.LogDir, promised.Tree(), config.Refill, a.log); err != nil {
		return nil, err
	}
	a.flushed = a.writer.Tree()
	if a.size > 0 {
		ends, err := a.read(ctx, []int64{0, a.size - 1})
		if err != nil {
			return nil, err
		}
		a.genesis, a.newest = ends[0], ends[1]
	}
	if err := a.show(ctx, config.LogDir, promised); err != nil {
		return nil, err
	}
	if a.index, err = index.Open(ctx, config.IndexDir, a.size, a.readRange, a.log); err != nil {
		return nil, err
	}
	a.startKeeper(ctx)
	return a, nil
}

// Close ends all waiting, and saves the index as far as it is published.
func (a *Archive) Close() error {
	a.stopKeeper()
	if err := a.commitIndex(); err != nil {
		a.log.Warn("the index is behind, and will catch up at the next start", "error", err)
	}
	return a.index.Close()
}

// Append takes the log's next entries, which must be durable elsewhere. It only
// touches memory, and every look-up and waiter sees them when it returns.
func (a *Archive) Append(entries []*events.Entry) {
	if len(entries) == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if entries[0].I != a.size {
		panic(fmt.Sprintf("archive: entry %d is appended to a log of %d", entries[0].I, a.size))
	}
	if a.size == 0 {
		a.genesis = entries[0]
	}
	a.tail = append(a.tail, entries...)
	a.size += int64(len(entries))
	a.newest = entries[len(entries)-1]
	a.index.Add(entries)
	a.wake(entries)
}

// keptEntries is how many flushed entries stay in memory, for live readers.
const keptEntries = 4096

// Flush makes the tiles durable for exactly a size, from the last one flushed up
// to [Archive.Size]. It may be tried again after an error.
func (a *Archive) Flush(ctx context.Context, size int64) (tlog.Tree, error) {
	a.flushing.Lock()
	defer a.flushing.Unlock()
	if err := ctx.Err(); err != nil {
		return tlog.Tree{}, err
	}
	a.mu.RLock()
	tail, start, flushed, end := a.tail, a.tailStart(), a.flushed.Head().N, a.size
	a.mu.RUnlock()
	if size < flushed || size > end {
		return tlog.Tree{}, fmt.Errorf("cannot flush %d entries: %d are in tiles, of %d", size, flushed, end)
	}

	head, err := a.writer.Append(tail[flushed-start : size-start])
	if err != nil {
		return tlog.Tree{}, err
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.flushed = a.writer.Tree()
	dropped := max(size-keptEntries-start, 0)
	clear(a.tail[:dropped])
	a.tail = a.tail[dropped:]
	return head, nil
}

func (a *Archive) tailStart() int64 { return a.size - int64(len(a.tail)) }

// Size returns the number of entries.
func (a *Archive) Size() int64 {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.size
}

// Backlog returns the number of entries that are not flushed.
func (a *Archive) Backlog() int64 {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.size - a.flushed.Head().N
}

// Genesis returns entry 0, or nil if the log is empty.
func (a *Archive) Genesis() *events.Entry {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.genesis
}

// Newest returns the last entry, or nil if the log is empty.
func (a *Archive) Newest() *events.Entry {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.newest
}

// Tree returns the log as far as it is flushed.
func (a *Archive) Tree() *tiles.Tree {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.flushed
}

// Hashes returns the hashes of a tree that is flushed.
func (a *Archive) Hashes(ctx context.Context, tree tlog.Tree) tlog.HashReader {
	check := sync.OnceValue(func() error { return a.checkRoot(ctx, tree) })
	return tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		if err := check(); err != nil {
			return nil, err
		}
		return a.Tree().Hashes(ctx).ReadHashes(indexes)
	})
}

func (a *Archive) checkRoot(ctx context.Context, tree tlog.Tree) error {
	flushed := a.Tree()
	if tree.N > flushed.Head().N {
		return fmt.Errorf("the tiles have %d entries, not yet %d", flushed.Head().N, tree.N)
	}
	if tree == flushed.Head() || tree.N == 0 {
		return nil
	}
	root, err := tlog.TreeHash(tree.N, flushed.Hashes(ctx))
	if err == nil && root != tree.Hash {
		return events.Faultf(events.CodeTree, events.NoEntry, "this copy's first %d entries have the root %v, not %v", tree.N, root, tree.Hash)
	}
	return err
}
