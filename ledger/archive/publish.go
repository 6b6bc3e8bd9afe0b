package archive

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// shown holds the checkpoints that readers are given.
type shown struct {
	newest   trust.Checkpoint
	cosigned trust.Checkpoint // the newest that has its quorum
	lacking  time.Time        // since when a quorum is awaited, or zero
}

// Publish makes a checkpoint of flushed entries durable and visible. It may be
// called again for one tree, with more cosignatures. One that is older than the
// newest serves only for records. quorum says whether it has all that is asked of it.
func (a *Archive) Publish(ctx context.Context, c trust.Checkpoint, quorum bool) error {
	a.publishing.Lock()
	defer a.publishing.Unlock()
	if err := a.checkRoot(ctx, c.Tree()); err != nil {
		return err
	}
	next := a.shown // which only the holder of the lock changes
	if c.Size >= next.newest.Size && (quorum || c.Size > next.cosigned.Size || next.cosigned.Note == nil) {
		if !bytes.Equal(c.Note, next.newest.Note) {
			if err := a.write(ctx, c); err != nil {
				return err
			}
		}
		next.newest = c
	}
	if quorum && c.Size >= next.cosigned.Size {
		next.cosigned, next.lacking = c, time.Time{}
	}
	if next.lacking.IsZero() && next.newest.Size > next.cosigned.Size {
		next.lacking = time.Now()
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	a.shown = next
	a.published.fire()
	return nil
}

func (a *Archive) write(ctx context.Context, c trust.Checkpoint) error {
	if err := a.Tree().Cover(ctx, c.Size); err != nil {
		return err
	}
	return a.writer.Publish(c.Note)
}

// show makes the folder's checkpoint the promised one, at the start. One of the
// same tree stays, since it may have more cosignatures.
func (a *Archive) show(ctx context.Context, dir string, promised trust.Checkpoint) error {
	path := filepath.Join(dir, tiles.CheckpointFile)
	held, ok := a.heldCheckpoint(path)
	if ok && held.Size > promised.Size {
		return fmt.Errorf("%s has published %d entries, and only %d are vouched for: a log never goes back", path, held.Size, promised.Size)
	}
	if info, err := os.Stat(path); ok && err == nil {
		a.keeper.marks = []mark{{info.ModTime(), held.Size}}
	}
	if ok && held.Tree() == promised.Tree() && len(held.Note) >= len(promised.Note) {
		a.shown.newest, promised = held, held
	}
	if promised.Note == nil {
		return nil
	}
	err := a.Publish(ctx, promised, false)
	a.shown.lacking = time.Time{} // nobody has said that cosignatures are on their way
	return err
}

// heldCheckpoint reports false for a file that is missing or damaged.
func (a *Archive) heldCheckpoint(path string) (trust.Checkpoint, bool) {
	note, err := os.ReadFile(path)
	if err != nil {
		return trust.Checkpoint{}, false
	}
	open := trust.Peek
	if a.genesis != nil && a.genesis.Genesis != nil {
		if log, err := trust.NewLog(a.genesis.Genesis.Key); err == nil {
			open = log.Open
		}
	}
	c, err := open(note)
	return c, err == nil
}

// Checkpoint returns the newest that is published, or the zero Checkpoint.
func (a *Archive) Checkpoint() trust.Checkpoint {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.shown.newest
}

// Handler serves the published log: /checkpoint, /tile/… and /policy.
func (a *Archive) Handler() http.Handler {
	return tiles.Handler(func() tiles.Published {
		a.mu.RLock()
		defer a.mu.RUnlock()
		return tiles.Published{Note: a.shown.newest.Note, Size: a.shown.newest.Size, Tree: a.flushed}
	}, a.log)
}
