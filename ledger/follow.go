package ledger

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

// adoptEvery is how often a follower looks for the writer's newest checkpoint.
const adoptEvery = 50 * time.Millisecond

// follow is one term behind another process.
func (l *Ledger) follow(ctx context.Context, writer string, begun func()) error {
	last, err := l.catchUp(ctx)
	if err != nil {
		return err
	}
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.Go(func() error { return l.absorb(ctx, last+1, stream.Forever) })
	jobs.Go(func() error {
		var adopted []byte
		for serving := false; ; {
			var err error
			if adopted, err = l.adoptCheckpoint(ctx, adopted); err != nil {
				return err
			}
			if !serving && l.archive.Checkpoint().Size > 0 {
				serving = true
				l.role.set(role{writer: writer, term: ctx})
				l.log.Info("following another process, which writes the log", "size", l.archive.Size())
				begun()
			}
			if !await(ctx, time.After(adoptEvery)) {
				return nil
			}
		}
	})
	return jobs.Wait()
}

// catchUp brings the archive to the end of the stream, and returns the sequence
// of the block there. It fails unless the stream holds the archive's newest entry.
func (l *Ledger) catchUp(ctx context.Context) (last uint64, err error) {
	size := l.archive.Size()
	if last, err = l.stream.Last(ctx); err != nil {
		return 0, err
	}
	least := max(size, l.acknowledged, l.stream.Restored()) // the last, or a restore was cut short
	if last == 0 {
		return 0, checkReach(0, least)
	}
	first, err := l.stream.Find(ctx, size, last)
	if err == nil {
		err = l.absorb(ctx, first, last)
	}
	if err != nil {
		return 0, err
	}
	return last, checkReach(l.archive.Size(), least)
}

func checkReach(streamSize, want int64) error {
	if streamSize < want {
		return fmt.Errorf("%w: it has %d entries, but the log has had %d", stream.ErrDamaged, streamSize, want)
	}
	return nil
}

// absorb appends to the archive what it lacks of some blocks.
func (l *Ledger) absorb(ctx context.Context, first, last uint64) error {
	for b, err := range l.stream.Blocks(ctx, first, last) {
		if err != nil {
			return err
		}
		entries, err := l.unseen(b, l.archive.Newest())
		if err != nil {
			return err
		}
		l.archive.Append(entries)
		if l.archive.Backlog() > mostBacklog {
			if _, err := l.flush(ctx, l.archive.Size()); err != nil {
				return err
			}
		}
	}
	return nil
}

// unseen returns a block's entries that come after newest. NATS may drop or
// rewind messages and still report good health, so the hash chain is checked.
func (l *Ledger) unseen(b stream.Block, newest *events.Entry) ([]*events.Entry, error) {
	lines, head := b.Entries(), stream.HeadOf(newest)
	if err := checkReach(b.After.Size+int64(len(lines)), head.Size); err != nil {
		return nil, err
	}
	seen, joint := head.Size-b.After.Size, b.After.Hash
	if seen > 0 {
		joint = events.LeafHash(lines[seen-1])
	}
	if seen < 0 || joint != head.Hash {
		return nil, fmt.Errorf("%w: block %d does not go on from entry %d as this ledger has it", stream.ErrDamaged, b.Seq, head.Size-1)
	}
	entries := make([]*events.Entry, len(lines[seen:]))
	for i, line := range lines[seen:] {
		e, err := events.Parse(line)
		if err != nil {
			return nil, fmt.Errorf("%w: block %d: %w", stream.ErrDamaged, b.Seq, err)
		}
		switch fault := e.Follows(newest); {
		case fault != nil:
			return nil, fmt.Errorf("%w: block %d: %s", stream.ErrDamaged, b.Seq, fault.Error())
		case e.Kind == events.KindUpgrade:
			return nil, refuseToRun("the log goes on in version %d of the protocol; upgrade rollbook", e.Version)
		case e.I == 0 && (e.Genesis == nil || *e.Genesis != l.config.Dir.Genesis):
			return nil, refuseToRun("the stream's entry 0 is not the genesis that %v describes; use the settings that this log was made with", l.config.Dir)
		}
		entries[i], newest = e, e
	}
	return entries, nil
}

// adoptCheckpoint serves the writer's newest checkpoint, once this process has
// the same root at its size. It returns the note that it has dealt with.
func (l *Ledger) adoptCheckpoint(ctx context.Context, before []byte) ([]byte, error) {
	c, err := l.sharedCheckpoint(ctx)
	if err != nil || c.Size == 0 || bytes.Equal(c.Note, before) {
		return before, nil //nolint:nilerr // While NATS is away there is nothing new, and reads go on.
	}
	if err := l.archive.Wait(ctx, c.Size); err != nil {
		return nil, err
	}
	if err := l.checkRoot(ctx, c, "the writer"); err != nil {
		return nil, err
	}
	if err := l.remember(c); err != nil {
		return nil, err
	}
	met, _ := l.config.Policy.Quorum(c)
	return c.Note, l.publish(ctx, c, met)
}

// sharedCheckpoint returns the newest that any writer has published, as far as
// NATS remembers. Its size is 0 if there is none.
func (l *Ledger) sharedCheckpoint(ctx context.Context) (trust.Checkpoint, error) {
	note, err := l.shared.Checkpoint.Get(ctx)
	if err != nil {
		return trust.Checkpoint{}, err
	}
	c, _ := l.key.Open(note) // one that the log did not sign promises nothing
	return c, nil
}

// awaitSharedCheckpoint bears with a bucket that is new, or has just lost its leader.
func (l *Ledger) awaitSharedCheckpoint(ctx context.Context) (c trust.Checkpoint, _ error) {
	err := persist(ctx, func(ctx context.Context) (err error) {
		c, err = l.sharedCheckpoint(ctx)
		return err
	})
	return c, err
}
