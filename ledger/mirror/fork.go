package mirror

import (
	"context"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/audit"
)

// forksDir holds a folder of evidence for each fork.
const forksDir = "forks"

// A ForkError says that the source showed a tree that conflicts with the copy.
type ForkError struct {
	Fork     *audit.Fork
	Evidence string // the folder in which it is saved
	Unsaved  error  // or why it is not
}

func (e *ForkError) Error() string {
	if e.Unsaved != nil {
		return fmt.Sprintf("%v. The copy is kept, but the evidence cannot be saved (%v); keep this checkpoint: %q", e.Fork, e.Unsaved, e.Fork.Seen.Note)
	}
	return fmt.Sprintf("%v. The copy is kept. Publish the evidence, which anyone can check offline with: rollbook fork %s", e.Fork, e.Evidence)
}

func (e *ForkError) Unwrap() error { return e.Fork }

// checkFork checks that the smaller of two signed trees is the start of the larger.
func (m *Mirror) checkFork(ctx context.Context, held, seen trust.Checkpoint) error {
	if held.Size == 0 || seen.Size == 0 || held.Tree() == seen.Tree() {
		return nil
	}
	evidence := &Evidence{Key: m.audit.Genesis().Genesis.Key, Held: held, Seen: seen}
	small, large := evidence.bySize()

	// Each tree is read from whoever has it.
	hashes := m.target.atSource.Hashes(ctx)
	if seen.Size <= held.Size {
		if m.archive.Size() < held.Size && seen.Size < held.Size {
			return nil // nobody has: an earlier fetch broke off
		}
		hashes = m.archive.Hashes(ctx, held.Tree())
	}
	if small.Size < large.Size {
		var err error
		if evidence.Prefix, err = tlog.TreeHash(small.Size, hashes); err != nil || evidence.Prefix == small.Tree().Hash {
			return err
		}
		if evidence.Proof, err = tlog.ProveTree(large.Size, small.Size, hashes); err != nil {
			return err
		}
	}
	dir := m.path(forksDir, fmt.Sprintf("%d-%d-%.8s", held.Size, seen.Size, seen.Root))
	return &ForkError{&audit.Fork{Held: held, Seen: seen}, dir, evidence.Save(dir)}
}
