package ledger

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

const (
	// signEvery spaces checkpoints out under load. The first after a pause is made at once.
	signEvery = 100 * time.Millisecond
	// shareEvery is how often an idle writer shares its checkpoint again, which
	// NATS forgets when it restarts.
	shareEvery = time.Second
	// signedFile is the ledger's memory of what it has promised. Unlike the
	// published checkpoint it is not derived, and is written before anyone sees it.
	signedFile = "signed"
)

// checkpoints is how far the log has come on its way from the archive to its readers.
type checkpoints struct {
	flushing sync.Mutex
	flushed  tlog.Tree // its tiles are durable

	signed watched[trust.Checkpoint] // is in signedFile

	publishing sync.Mutex
	published  atomic.Int64   // when, by the monotonic clock
	stuck      watched[error] // why tiles or checkpoints cannot be written

	// unwitnessed says that the quorum was missed or slow the last time, so
	// checkpoints are published without waiting for it.
	unwitnessed atomic.Bool
	witnessed   atomic.Int64 // the size of the newest checkpoint with a quorum
}

// flush makes the tiles durable up to at least size, and returns their tree.
func (l *Ledger) flush(ctx context.Context, size int64) (tlog.Tree, error) {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	if size > l.flushed.N {
		tree, err := l.archive.Flush(ctx, size)
		if err != nil {
			return tree, fmt.Errorf("writing tiles: %w", err)
		}
		l.flushed = tree
	}
	return l.flushed, nil
}

// sign returns a durable checkpoint of all that the archive has.
//
// A crash after the tiles leaves files that the next start writes again. One
// after the checkpoint leaves a promise that nobody saw, which the next start keeps.
func (l *Ledger) sign(ctx context.Context) (trust.Checkpoint, error) {
	tree, err := l.flush(ctx, l.archive.Size())
	if c := l.signed.get(); err != nil || tree.N == c.Size {
		return c, err
	}
	c, err := trust.Sign(l.config.Dir.Signer, tree.N, events.Hash(tree.Hash))
	if err != nil {
		return c, err
	}
	return c, l.remember(c)
}

// remember makes a checkpoint durable as the newest promise, unless there is a newer.
func (l *Ledger) remember(c trust.Checkpoint) error {
	if c.Size <= l.signed.get().Size {
		return nil
	}
	if err := durable.WriteFile(l.config.Dir.Path(signedFile), c.Note, 0o600); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	l.signed.set(c)
	return nil
}

// publish shows readers a checkpoint that is remembered, if it is news to them.
// One with a quorum always is: records are cut under it even if there is a newer.
func (l *Ledger) publish(ctx context.Context, c trust.Checkpoint, quorum bool) error {
	l.publishing.Lock()
	defer l.publishing.Unlock()
	cosigned := quorum && l.config.Policy.NeedsWitnesses()
	if c.Size <= l.archive.Checkpoint().Size && !cosigned {
		return nil
	}
	if err := l.archive.Publish(ctx, c, quorum); err != nil {
		return fmt.Errorf("publishing the checkpoint: %w", err)
	}
	l.published.Store(int64(l.config.Clock.Elapsed()))
	if cosigned {
		l.witnessed.Store(c.Size)
	}
	return nil
}

// announce is publish for the writer, which also tells the processes that follow it.
func (l *Ledger) announce(ctx context.Context, c trust.Checkpoint, quorum bool) error {
	if err := l.publish(ctx, c, quorum); err != nil {
		return err
	}
	return l.share(ctx)
}

func (l *Ledger) share(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, shareEvery)
	defer cancel()
	if err := l.shared.Checkpoint.Put(ctx, l.archive.Checkpoint().Note); err != nil {
		return fmt.Errorf("sharing the checkpoint: %w", err)
	}
	return nil
}

// signCheckpoints keeps the checkpoint up with the log. Where witnesses are
// expected to cosign soon, it leaves the publishing to [sequencer.cosignCheckpoints],
// so that readers of a busy log get checkpoints that meet its policy.
func (s *sequencer) signCheckpoints(ctx context.Context) {
	failure := s.trouble("making checkpoints")
	witnessed := s.config.Policy.NeedsWitnesses()
	for {
		pause := s.config.Clock.After(signEvery)
		idle := s.archive.Size() == s.signed.get().Size
		c, err := s.sign(ctx)
		switch {
		case err != nil:
		case !witnessed || s.unwitnessed.Load():
			err = s.announce(ctx, c, !witnessed)
		case idle:
			err = s.share(ctx)
		}
		failure.note(ctx, err)
		s.stuck.set(err)
		if !idle && !await(ctx, pause) || ctx.Err() != nil {
			return
		}
		wait, cancel := context.WithTimeout(ctx, shareEvery)
		_ = s.archive.Wait(wait, s.signed.get().Size+1)
		cancel()
	}
}

// checkpointNow signs and publishes a checkpoint, at the start or the end of a term.
func (l *Ledger) checkpointNow(ctx context.Context) error {
	c, err := l.sign(ctx)
	if err != nil || c.Size == 0 {
		return err
	}
	wait, cancel := context.WithTimeout(ctx, quorumWait)
	defer cancel()
	c, quorum := l.cosign(wait, c)
	return l.announce(ctx, c, quorum)
}
