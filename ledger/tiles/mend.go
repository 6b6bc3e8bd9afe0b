package tiles

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// A Refill returns the entries from one index up to another, from somewhere else
// than the folder that is being repaired. They are checked before they are used.
type Refill func(ctx context.Context, from, to int64) ([][]byte, error)

// exactly holds a Refill to its word, as far as the form of its answer goes.
func (r Refill) exactly(ctx context.Context, from, to int64) ([][]byte, error) {
	if r == nil {
		return nil, errors.New("there is no other copy of the entries")
	}
	entries, err := r(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if int64(len(entries)) != to-from {
		return nil, fmt.Errorf("the other copy has %d of the entries %d to %d", len(entries), from, to-1)
	}
	for i, entry := range entries {
		if len(entry) > events.MaxEntrySize {
			return nil, fmt.Errorf("the other copy's entry %d is too long", from+int64(i))
		}
	}
	return entries, nil
}

// refillLevel stands for a Refill, as the level below the bundles.
const refillLevel = BundleLevel - 1

// A deriver computes tiles from the levels below them, and checks nothing.
type deriver struct {
	reader *Reader
	refill Refill
}

// derive computes a tile from the files of the level base. With a Refill, it goes
// further down for those that it cannot read.
func (d deriver) derive(ctx context.Context, t tlog.Tile, base int) ([]byte, error) {
	if t.L <= base {
		if data, err := d.reader.Tile(ctx, t); err == nil || d.refill == nil || ctx.Err() != nil {
			return data, err
		}
	}
	var data []byte
	switch t.L {
	case BundleLevel:
		entries, err := d.refill.exactly(ctx, t.N*Width, t.N*Width+int64(t.W))
		for _, entry := range entries {
			data = appendEntry(data, entry)
		}
		return data, err
	case 0:
		bundle, err := d.derive(ctx, tlog.Tile{H: Height, L: BundleLevel, N: t.N, W: t.W}, base)
		return leafHashes(bundle), err
	}
	for i := range int64(t.W) {
		child, err := d.derive(ctx, tlog.Tile{H: Height, L: t.L - 1, N: t.N*Width + i, W: Width}, base)
		if err != nil {
			return nil, err
		}
		hash := subtreeHash(child)
		data = append(data, hash[:]...)
	}
	return data, nil
}

// A mender repairs a folder. It stores only what it has checked against the
// root, so a wrong Refill cannot make things worse.
type mender struct {
	deriver
	dir folder
	log *slog.Logger
}

var errOtherEntries = errors.New("the other copy has other entries than the checkpoint")

// mendTile tries the cheapest way first: the level below, and last the Refill.
func (m *mender) mendTile(ctx context.Context, t tlog.Tile, fits func([]byte) bool, damage error) ([]byte, error) {
	var err error
	for base := t.L - 1; base >= refillLevel && ctx.Err() == nil; base-- {
		var data []byte
		if data, err = m.derive(ctx, t, base); err != nil {
			continue
		}
		if fits(data) {
			m.store(t, data, damage)
			return data, nil
		}
		err = errOtherEntries
	}
	return nil, beyondRepair(ctx, damage, err)
}

// mendEdge derives all of the edge, since its tiles can only be checked together.
func (m *mender) mendEdge(ctx context.Context, head tlog.Tree, damage error) (edge, error) {
	var err error
	for depth := 1; levels(head.N)-1-depth >= refillLevel && ctx.Err() == nil; depth++ {
		var e edge
		if e, err = m.deriveEdge(ctx, head, depth); err != nil {
			continue
		}
		for level, data := range e {
			tile := edgeAt(level, head.N)
			if held, _ := m.reader.Tile(ctx, tile); !bytes.Equal(held, data) {
				m.store(tile, data, damage)
			}
		}
		return e, nil
	}
	return nil, beyondRepair(ctx, damage, err)
}

func (m *mender) deriveEdge(ctx context.Context, head tlog.Tree, depth int) (edge, error) {
	e := make(edge, levels(head.N))
	for level := range e {
		if tile := edgeAt(level, head.N); tile.W > 0 {
			var err error
			if e[level], err = m.derive(ctx, tile, level-depth); err != nil {
				return nil, err
			}
		}
	}
	if e.root() != head.Hash {
		return nil, errOtherEntries
	}
	return e, nil
}

// store only logs a failure: the reader has true bytes, and the next tries again.
func (m *mender) store(t tlog.Tile, data []byte, damage error) {
	if err := durable.WriteFiles([]durable.File{m.dir.file(t, data)}); err != nil {
		m.log.Error("cannot store a repaired tile", "tile", Path(t), "damage", damage, "error", err)
		return
	}
	m.log.Warn("repaired a tile", "tile", Path(t), "damage", damage)
}

// A DamageError says that a file of one's own folder is wrong or missing, and
// why it stays so. It is no fault of the log, and wraps neither cause.
type DamageError struct{ Damage, Repair error }

func (e *DamageError) Error() string {
	return fmt.Sprintf("%v, and cannot be repaired: %v; put back that file from a mirror", e.Damage, e.Repair)
}

func beyondRepair(ctx context.Context, damage, repair error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &DamageError{damage, repair}
}
