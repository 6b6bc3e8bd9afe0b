package tiles

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// cachedTiles is the number of full hash tiles, of 8 KiB each, that a tree keeps.
const cachedTiles = 512

// A Tree is a log at one size. All that it returns is checked against its root,
// and is shared: callers must not change it. It is safe for concurrent use.
//
// Unlike [tlog.TileHashReader] it checks each tile once, and names a wrong one.
type Tree struct {
	head   tlog.Tree
	reader *Reader
	cache  *lru.Cache[tlog.Tile, []byte]
	mender *mender // nil if the files are somebody else's

	mu   sync.Mutex
	edge edge // nil until it is read and checked
}

// Tree returns the log with a size and a root that the caller trusts.
func (r *Reader) Tree(head tlog.Tree) *Tree {
	cache, _ := lru.New[tlog.Tile, []byte](cachedTiles) // fails only for a size below 1
	return &Tree{head: head, reader: r, cache: cache}
}

// Head returns the tree's size and root.
func (t *Tree) Head() tlog.Tree { return t.head }

// Hashes returns a reader of the hashes of this tree, and so of any before it.
func (t *Tree) Hashes(ctx context.Context) tlog.HashReader {
	return tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			tile := tlog.TileForIndex(Height, index)
			data, err := t.Tile(ctx, tile)
			if err != nil {
				return nil, err
			}
			if hashes[i], err = tlog.HashFromTile(tile, data, index); err != nil {
				return nil, err
			}
		}
		return hashes, nil
	})
}

// Bundle returns the entries of bundle n.
func (t *Tree) Bundle(ctx context.Context, n int64) ([][]byte, error) {
	data, err := t.Tile(ctx, At(BundleLevel, n, t.head.N))
	if err != nil {
		return nil, err
	}
	return split(data), nil
}

// Tile returns a hash tile or a bundle of any width that the tree covers. The
// error for one past the tree wraps [fs.ErrNotExist].
func (t *Tree) Tile(ctx context.Context, tile tlog.Tile) ([]byte, error) {
	widest := At(tile.L, tile.N, t.head.N)
	if tile.N < 0 || tile.W < 1 || tile.W > widest.W {
		return nil, fmt.Errorf("%s is past the log's %d entries: %w", Path(tile), t.head.N, fs.ErrNotExist)
	}
	data, err := t.widest(ctx, widest)
	if err != nil {
		return nil, err
	}
	data, _ = prefix(tile, data)
	return data, nil
}

func (t *Tree) widest(ctx context.Context, tile tlog.Tile) ([]byte, error) {
	if tile.L == BundleLevel {
		return t.read(ctx, tile)
	}
	if tile.W < Width {
		edge, err := t.loadEdge(ctx)
		if err != nil {
			return nil, err
		}
		return edge[tile.L], nil
	}
	if data, ok := t.cache.Get(tile); ok {
		return data, nil
	}
	data, err := t.read(ctx, tile)
	if err == nil {
		t.cache.Add(tile, data)
	}
	return data, err
}

// read fetches a bundle or a full hash tile, and checks it.
func (t *Tree) read(ctx context.Context, tile tlog.Tile) ([]byte, error) {
	fits, err := t.checker(ctx, tile)
	if err != nil {
		return nil, err
	}
	data, found, err := t.reader.find(ctx, tile)
	if err == nil && !fits(data) {
		err = t.reader.faultf(found, "is wrong: it does not hash to the checkpoint's root")
	}
	if err != nil && t.mender != nil {
		return t.mender.mendTile(ctx, tile, fits, err)
	}
	return data, err
}

// checker returns the test that only the true content of a bundle or a full
// hash tile passes, given that it has the right length.
func (t *Tree) checker(ctx context.Context, tile tlog.Tile) (func([]byte) bool, error) {
	if tile.L == BundleLevel {
		leaves, err := t.Tile(ctx, tlog.Tile{H: Height, L: 0, N: tile.N, W: tile.W})
		return func(data []byte) bool { return bytes.Equal(leafHashes(data), leaves) }, err
	}
	slot := int(tile.N % Width)
	parent, err := t.Tile(ctx, tlog.Tile{H: Height, L: tile.L + 1, N: tile.N / Width, W: slot + 1})
	return func(data []byte) bool { return subtreeHash(data) == hashAt(parent, slot) }, err
}

// Entries returns the entries with some indexes, all in one bundle. It costs
// less than [Tree.Bundle], since it hashes no others.
func (t *Tree) Entries(ctx context.Context, indexes []int64) ([]*events.Entry, error) {
	n := indexes[0] / Width
	leaves, err := t.Tile(ctx, At(0, n, t.head.N))
	if err != nil {
		return nil, err
	}
	if bundle, err := t.reader.Bundle(ctx, n, t.head.N); err == nil {
		if entries, err := pick(bundle, leaves, indexes); err == nil {
			return entries, nil
		}
	}
	bundle, err := t.Bundle(ctx, n) // which repairs it, or says what is wrong
	if err != nil {
		return nil, err
	}
	return pick(bundle, leaves, indexes)
}

func pick(bundle [][]byte, leaves []byte, indexes []int64) ([]*events.Entry, error) {
	entries := make([]*events.Entry, len(indexes))
	for k, i := range indexes {
		slot := int(i % Width)
		if slot >= len(bundle) {
			return nil, fmt.Errorf("entry %d is past the log's end", i)
		}
		// The copy keeps one long-lived entry from holding on to its whole bundle.
		e := new(events.Entry)
		if err := e.Parse(bytes.Clone(bundle[slot])); err != nil {
			return nil, events.Faultf(events.CodeEncoding, i, "%v", err)
		}
		if tlog.Hash(e.Hash) != hashAt(leaves, slot) {
			return nil, events.Faultf(events.CodeTree, i, "it is not the entry in the tree")
		}
		entries[k] = e
	}
	return entries, nil
}

func (t *Tree) loadEdge(ctx context.Context) (edge, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.edge != nil {
		return t.edge, nil
	}
	e, err := t.readEdge(ctx)
	if err != nil && t.mender != nil {
		e, err = t.mender.mendEdge(ctx, t.head, err)
	}
	t.edge = e
	return e, err
}

func (t *Tree) readEdge(ctx context.Context) (edge, error) {
	e := make(edge, levels(t.head.N))
	for level := range e {
		if tile := edgeAt(level, t.head.N); tile.W > 0 {
			var err error
			if e[level], err = t.reader.Tile(ctx, tile); err != nil {
				return nil, err
			}
		}
	}
	if e.root() != t.head.Hash {
		return nil, t.blame(ctx, e)
	}
	return e, nil
}

// blame finds out which tile keeps an edge from giving the root: the one that
// does give it when it is computed from the level below.
func (t *Tree) blame(ctx context.Context, e edge) *events.Fault {
	var all []string
	for level, held := range e {
		tile := edgeAt(level, t.head.N)
		if tile.W == 0 {
			continue
		}
		all = append(all, Path(tile))
		derived, err := deriver{reader: t.reader}.derive(ctx, tile, level-1)
		if e[level] = derived; err == nil && e.root() == t.head.Hash {
			return t.reader.faultf(tile, "is wrong: it does not hash to the checkpoint's root")
		}
		e[level] = held
	}
	return events.Faultf(events.CodeTree, events.NoEntry, "in %v, the tiles %v do not hash to the checkpoint's root", t.reader, all)
}
