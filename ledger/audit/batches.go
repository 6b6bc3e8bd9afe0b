package audit

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/tiles"
)

const (
	// BatchSize is the most entries in a batch. It is enough for beacons to share a
	// pairing, and for every core to have work.
	BatchSize    = batchBundles * tiles.Width
	batchBundles = 64
	// batchBytes ends a batch early. Only a log of entries near the largest size reaches it.
	batchBytes = 16 << 20
	// remoteReaders is how many requests are in flight to a web server.
	remoteReaders = 16
)

// A bundle is the parsed entries of one file. If err is set, they are those before it.
type bundle struct {
	room    [tiles.Width]events.Entry
	entries []events.Entry
	err     error
}

// spare holds the memory of bundles that are done with.
type spare struct{ pool sync.Pool }

func (s *spare) take() *bundle {
	if b, ok := s.pool.Get().(*bundle); ok {
		return b
	}
	return new(bundle)
}

// batches yields the entries of a tree from an index on, each proven to be in it.
// They are valid until the next batch is asked for. Meanwhile that one is read,
// parsed and hashed on other cores. An error comes after all entries before it.
func (s *spare) batches(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, from int64) iter.Seq2[[]*events.Entry, error] {
	return func(yield func([]*events.Entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		loaded := make(chan []*bundle, 1) // so that no core idles while the other ends a batch
		go s.loadAll(ctx, reader, tree, from, loaded)
		defer func() {
			cancel()
			for range loaded { //nolint:revive // waits for the loader to end
			}
		}()
		var entries []*events.Entry
		for bundles := range loaded {
			var err error
			entries, err = gather(entries[:0], bundles, from)
			if len(entries) > 0 && !yield(entries, nil) {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			from += int64(len(entries))
			for _, b := range bundles {
				s.pool.Put(b)
			}
		}
	}
}

// gather appends the entries of bundles, the first of which holds the index from,
// from that index up to any error.
func gather(entries []*events.Entry, bundles []*bundle, from int64) ([]*events.Entry, error) {
	skip := int(from % tiles.Width)
	for _, b := range bundles {
		for i := skip; i < len(b.entries); i++ {
			entries = append(entries, &b.entries[i])
		}
		if skip = 0; b.err != nil {
			return entries, b.err
		}
	}
	return entries, nil
}

// loadAll sends bundles until the tree ends or one has an error, as all have once
// ctx has ended. It starts small, for a reader that wants only a few.
func (s *spare) loadAll(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, from int64, loaded chan<- []*bundle) {
	defer close(loaded)
	if from == tree.Head().N {
		return
	}
	next, end := from/tiles.Width, (tree.Head().N+tiles.Width-1)/tiles.Width
	for most := int64(2); next < end; most = min(2*most, batchBundles) {
		bundles, failed := s.loadSome(ctx, reader, tree, next, min(most, end-next))
		if loaded <- bundles; failed {
			return
		}
		next += int64(len(bundles))
	}
}

// loadSome loads from 1 to most bundles in parallel.
func (s *spare) loadSome(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, first, most int64) (_ []*bundle, failed bool) {
	readers := runtime.GOMAXPROCS(0)
	if reader.Remote() {
		readers = remoteReaders
	}
	bundles := make([]*bundle, most)
	var taken, bytes atomic.Int64
	var broken atomic.Bool
	var workers sync.WaitGroup
	for range min(int64(readers), most) {
		workers.Go(func() {
			for bytes.Load() < batchBytes && !broken.Load() {
				i := taken.Add(1) - 1
				if i >= most {
					return
				}
				bundles[i] = s.take()
				bytes.Add(bundles[i].load(ctx, reader, tree, first+i))
				broken.CompareAndSwap(false, bundles[i].err != nil)
			}
		})
	}
	workers.Wait()
	return bundles[:min(taken.Load(), most)], broken.Load()
}

// load reads bundle n and returns its size in bytes. Parsing gives each leaf hash,
// so that is compared with the hash tile here and not computed again by the tree.
func (b *bundle) load(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, n int64) (size int64) {
	b.entries = nil
	var leaves []byte
	var raws [][]byte
	if b.err = ctx.Err(); b.err != nil {
		return 0
	}
	if leaves, b.err = tree.Tile(ctx, tiles.At(0, n, tree.Head().N)); b.err != nil {
		return 0
	}
	if raws, b.err = reader.Bundle(ctx, n, tree.Head().N); b.err != nil {
		return 0
	}
	for i, raw := range raws {
		e, index := &b.room[i], n*tiles.Width+int64(i)
		if err := e.Parse(raw); err != nil {
			e.Hash, b.err = events.LeafHash(raw), events.Faultf(events.CodeEncoding, index, "%v", err)
		}
		if e.Hash != events.Hash(leaves[i*tlog.HashSize:]) {
			file := reader.Locate(tiles.At(tiles.BundleLevel, n, tree.Head().N))
			b.err = events.Faultf(events.CodeTree, index, "%s is wrong: this entry is not the one in the checkpoint's tree", file)
		}
		if b.err != nil {
			break
		}
		b.entries, size = b.room[:i+1], size+int64(len(raw))
	}
	return size
}
