package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/internal/stream"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/ledger/witness"
)

// A log that signs two trees of one size is finished. This file has the checks
// that stand between a start and the first signature.

// How long witnesses get to say what they hold. At a start they may be all that
// shows a data folder to be an old backup. At a takeover, players are waiting.
const (
	holdingsWaitAtStart = 5 * time.Second
	holdingsWait        = 1500 * time.Millisecond
)

// A finalError is a reason not to run that trying again will not lift.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

func refuseToRun(format string, args ...any) error { return finalError{fmt.Errorf(format, args...)} }

func refuseFork(format string, args ...any) error {
	return finalError{events.Faultf(events.CodeTree, events.NoEntry, format, args...)}
}

func isFinal(err error) bool {
	_, refused := errors.AsType[finalError](err)
	_, damaged := errors.AsType[*tiles.DamageError](err)
	return refused || damaged || errors.Is(err, stream.ErrUnfit) || errors.Is(err, stream.ErrDamaged)
}

// advise adds the way out to the error of a damaged stream.
func (l *Ledger) advise(err error) error {
	if !errors.Is(err, stream.ErrDamaged) {
		return err
	}
	first, flags := "", ""
	if l.config.NATS.Opts.InProcessServer == nil {
		first, flags = "check that --nats is this log's cluster; if it is, stop every `rollbook serve` of the log and ", " --nats …"
	}
	return fmt.Errorf("%w; going on could fork the log: %srebuild the stream with `rollbook restore COPY --data %s%s`, where COPY is %s or a mirror",
		err, first, l.config.Dir.Path(), flags, l.config.Dir.Path("log"))
}

// ownCheckpoint returns the newest that the data folder holds. Its size is 0 if there is none.
func (l *Ledger) ownCheckpoint() (newest trust.Checkpoint, _ error) {
	// Of two with one size the published one comes first, as it may have cosignatures.
	for _, path := range []string{l.config.Dir.Path("log", tiles.CheckpointFile), l.config.Dir.Path(signedFile)} {
		note, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return newest, err
		}
		switch c, err := l.key.Open(note); {
		case err != nil:
			l.log.Warn("a checkpoint is damaged, and will be replaced", "file", path, "error", err)
		case c.Size > newest.Size:
			newest = c
		}
	}
	return newest, nil
}

// openArchive opens the archive at the newest tree that this process has vouched
// for. One that has vouched for none starts from the writer's.
func (l *Ledger) openArchive(ctx context.Context) error {
	promised, err := l.ownCheckpoint()
	if err == nil && promised.Size == 0 {
		promised, err = l.awaitSharedCheckpoint(ctx)
	}
	if err != nil {
		return err
	}
	l.archive, err = archive.Open(ctx, archive.Config{
		LogDir: l.config.Dir.Path("log"), IndexDir: l.config.Dir.Path("index"), Log: l.log, Refill: l.stream.Entries,
	}, promised)
	if damage, ok := errors.AsType[*tiles.DamageError](err); ok && errors.Is(damage.Repair, stream.ErrDamaged) {
		return fmt.Errorf("%v, and %w", damage.Damage, damage.Repair) //nolint:errorlint // The tile's fault is not the log's.
	} else if err != nil {
		return err
	}
	l.flushed = promised.Tree()
	l.published.Store(int64(l.config.Clock.Elapsed()))
	if err := l.remember(promised); err != nil {
		return errors.Join(err, l.archive.Close())
	}
	return nil
}

// checkFirstStart keeps a mere copy of the keys from beginning the log a second
// time, as it would on a new machine after the old one was lost. The folder that
// init made has a policy too, and only that folder may fill an empty stream.
func (l *Ledger) checkFirstStart(ctx context.Context) error {
	if _, err := os.Stat(l.config.Dir.Path("log", tiles.PolicyFile)); err == nil || l.archive.Size() > 0 {
		return nil
	}
	return persist(ctx, func(ctx context.Context) error {
		if last, err := l.stream.Last(ctx); last > 0 || err != nil {
			return err
		}
		err := fmt.Errorf("the stream is empty, and %[1]v has only the keys, so the log may have begun elsewhere and would fork: "+
			"give the --nats of its cluster, or rebuild the stream with `rollbook restore COPY --data %[1]v`; "+
			"a new log starts from the folder that init made", l.config.Dir)
		if l.config.NATS.Opts.InProcessServer != nil {
			return finalError{err} // elsewhere, that folder's ledger may be about to start
		}
		return err
	})
}

// checkPromises holds the archive, which has caught up with the stream, against
// what other writers have published and what the witnesses have cosigned.
func (l *Ledger) checkPromises(ctx context.Context) error {
	size := l.archive.Size()
	if _, err := l.flush(ctx, size); err != nil {
		return err
	}
	return l.checkOthers(ctx, size, func(c trust.Checkpoint, holder string) error {
		if c.Size > size {
			return fmt.Errorf("%w: it has %d entries, but %s holds a checkpoint of %d", stream.ErrDamaged, size, holder, c.Size)
		}
		return l.checkRoot(ctx, c, holder)
	})
}

// A checkpointCheck refuses a checkpoint that someone holds.
type checkpointCheck func(c trust.Checkpoint, holder string) error

// checkOthers runs check on each checkpoint that is held outside the data
// folder, and fails if a witness knows of more than the stream's size.
func (l *Ledger) checkOthers(ctx context.Context, size int64, check checkpointCheck) error {
	shared, err := l.awaitSharedCheckpoint(ctx)
	if err == nil {
		err = check(shared, "another process")
	}
	if err == nil {
		_, err = l.askWitnesses(ctx, l.config.Policy, l.witnesses, size, check)
	}
	if former := l.config.Former; err == nil && former != nil && !l.started.Load() {
		_, err = l.askWitnesses(ctx, former, witness.NewGroup(former, l.log, nil), size, check)
	}
	if shorter, ok := errors.AsType[*shorterError](err); ok {
		return fmt.Errorf("%w: it %w", stream.ErrDamaged, shorter)
	}
	return err
}

// checkRoot checks that the archive, which is at least as large, has a checkpoint's tree.
func (l *Ledger) checkRoot(ctx context.Context, c trust.Checkpoint, holder string) error {
	tree, err := l.flush(ctx, c.Size)
	if err != nil {
		return err
	}
	return checkPrefix(c, holder, l.archive.Hashes(ctx, tree))
}

// checkPrefix checks that a tree, which is at least as large, starts with a checkpoint's.
func checkPrefix(c trust.Checkpoint, holder string, hashes tlog.HashReader) error {
	if c.Size == 0 {
		return nil
	}
	root, err := tlog.TreeHash(c.Size, hashes)
	if err == nil && events.Hash(root) != c.Root {
		return refuseFork("%s holds a checkpoint of size %d with another root than these entries have; they are two histories, so put back the one that was signed, or %s", holder, c.Size, newOrigin)
	}
	return err
}

const newOrigin = "go on under a new origin: `rollbook init` a new data folder, and keep the old log published as it is"

// A shorterError says that a witness claims to have cosigned more than there is.
type shorterError struct {
	size  int64
	claim witness.Holding
}

func (e *shorterError) Error() string {
	return fmt.Sprintf("has %d entries, but the witness %s says that it has cosigned %d (if it lies, take it out of the policy)", e.size, e.claim.Name, e.claim.Size)
}

// askWitnesses fails if a witness knows of more than size entries, or holds a
// checkpoint that check refuses. It returns the sizes of those that know of no more.
//
// A witness's word is not signed. Where it shows no checkpoint for it, and a
// quorum says otherwise, it is taken to be lying: one liar cannot stop the log.
func (l *Ledger) askWitnesses(ctx context.Context, policy *trust.Policy, witnesses *witness.Group, size int64, check checkpointCheck) (held map[string]int64, _ error) {
	// The empty tree is consistent with every other, so signing it promises nothing.
	root, err := tlog.TreeHash(0, nil)
	if err != nil {
		return nil, err
	}
	empty, err := trust.Sign(l.config.Dir.Signer, 0, events.Hash(root))
	if err != nil {
		return nil, err
	}
	patience := holdingsWaitAtStart
	if l.started.Load() {
		patience = holdingsWait
	}
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	held = map[string]int64{}
	var shorter *shorterError
	for _, h := range witnesses.Holdings(wait, empty) {
		if c, err := l.key.Open(h.Note); err == nil {
			if err := check(c, "the witness "+h.Name); err != nil {
				return nil, err
			}
		}
		switch {
		case h.Err != nil:
			l.log.Warn("a witness did not say what it holds", "witness", h.Name, "error", h.Err)
		case h.Size > size:
			shorter = &shorterError{size, h}
		default:
			held[h.Name] = h.Size
		}
	}
	if shorter == nil {
		return held, nil
	}
	disagrees := func(w trust.Witness) bool { _, ok := held[w.Name]; return ok }
	if !policy.NeedsWitnesses() || !policy.Suffice(disagrees) {
		return nil, shorter
	}
	l.log.Warn("a witness claims more than the log has, with no proof and against a quorum", "witness", shorter.claim.Name, "size", shorter.claim.Size)
	return held, nil
}
