package archive

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// readAtOnce is the number of entries that a long read holds in memory.
const readAtOnce = 8192

// diskReaders keeps a disk busy. A game in a busy log has a bundle for each entry.
const diskReaders = 16

// Entries returns the entries from an index on: most of them, or all that there are.
func (a *Archive) Entries(ctx context.Context, from int64, most int) ([]*events.Entry, error) {
	from = max(from, 0)
	count := min(int64(most), a.Size()-from)
	return a.read(ctx, slices.Collect(span(from, from+count)))
}

// read returns the entries with some rising indexes, from memory or from tiles.
func (a *Archive) read(ctx context.Context, indexes []int64) ([]*events.Entry, error) {
	entries := make([]*events.Entry, len(indexes))

	a.mu.RLock()
	tree, start := a.flushed, a.tailStart()
	old, _ := slices.BinarySearch(indexes, start)
	for k := old; k < len(indexes); k++ {
		entries[k] = a.tail[indexes[k]-start]
	}
	a.mu.RUnlock()
	if old == 0 {
		return entries, nil
	}

	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(max(runtime.GOMAXPROCS(0), diskReaders))
	for k := 0; k < old; {
		n, _ := slices.BinarySearch(indexes[k:old], (indexes[k]/tiles.Width+1)*tiles.Width)
		inBundle, into := indexes[k:k+n], entries[k:]
		g.Go(func() error {
			got, err := tree.Entries(ctx, inBundle)
			copy(into, got)
			return err
		})
		k += n
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return entries, nil
}

// readMany is read for any number of entries, which it hands over in batches.
func (a *Archive) readMany(ctx context.Context, indexes iter.Seq[int64], each func([]*events.Entry) error) error {
	batch := make([]int64, 0, readAtOnce)
	handOver := func() error {
		entries, err := a.read(ctx, batch)
		if batch = batch[:0]; err != nil || len(entries) == 0 {
			return err
		}
		return each(entries)
	}
	for i := range indexes {
		if batch = append(batch, i); len(batch) == readAtOnce {
			if err := handOver(); err != nil {
				return err
			}
		}
	}
	return handOver()
}

func (a *Archive) readRange(ctx context.Context, from, to int64, each func([]*events.Entry) error) error {
	return a.readMany(ctx, span(from, to), each)
}

func span(from, to int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i := from; i < to; i++ {
			if !yield(i) {
				return
			}
		}
	}
}
