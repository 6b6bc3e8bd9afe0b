package audit

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// ErrBehind is the error for a checkpoint that is smaller than an earlier one,
// with nothing to show that they conflict. A cache can serve such a checkpoint.
var ErrBehind = errors.New("the source is behind")

// A Fork is two checkpoints that a log has signed, and that no one log can have.
type Fork struct {
	Held, Seen trust.Checkpoint
}

func (f *Fork) Error() string { return f.Unwrap().Error() }

// Unwrap returns the fork as an [*events.Fault].
func (f *Fork) Unwrap() error {
	return events.Faultf(events.CodeTree, events.NoEntry,
		"the log has forked: its key signed the tree of size %d and root %v that was checked before, and now one of size %d and root %v that conflicts with it",
		f.Held.Size, f.Held.Tree().Hash, f.Seen.Size, f.Seen.Tree().Hash)
}

// checkGrowth checks that the tree of a checkpoint starts with the one held so far.
func (a *Audit) checkGrowth(ctx context.Context, seen trust.Checkpoint, tree *tiles.Tree) error {
	held := a.checkpoint
	switch {
	case held.Size == 0, seen.Tree() == held.Tree():
		return nil
	case seen.Size == held.Size:
		return &Fork{held, seen}
	case seen.Size > held.Size:
		root, err := tlog.TreeHash(held.Size, tree.Hashes(ctx))
		if err == nil && root != held.Tree().Hash {
			return &Fork{held, seen}
		}
		return err
	}
	// A source that has lost the held tree shows neither a fork nor the lack of one.
	root, err := tlog.TreeHash(seen.Size, a.reader.Hashes(ctx, held.Tree()))
	if err == nil && seen.Size > 0 && root != seen.Tree().Hash {
		return &Fork{held, seen}
	}
	return fmt.Errorf("%w: its checkpoint has %d entries, and an earlier one had %d", ErrBehind, seen.Size, held.Size)
}
