package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
	"github.com/rollbook/rollbook/ledger/internal/stream"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// salvageFile keeps what only the damaged stream had, while that is replaced.
const salvageFile = "salvaged"

// Restored says what [Restore] did.
type Restored struct {
	Needless bool  // the stream was whole, and is left as it was
	Copied   int64 // entries taken from the copy
	Salvaged int64 // later ones that the damaged stream still had
	Lost     int64 // later ones still that are known to have been acknowledged
}

// ErrUnloadable is wrapped by the error of [Open] and [Restore] if NATS cannot
// even replace the stream, until its files are taken away.
var ErrUnloadable = stream.ErrUnloadable

// Restore rebuilds a lost or damaged stream from a copy of the log, while no
// ledger runs. It changes nothing unless the copy is sound, holds all that the
// log is known to have signed, and something shows that there was no more.
//
// No game that is open in the copy is played on, since rolls that were shown may
// be missing from it. The next start reveals those whose seeds the ledger holds.
// A restore that was cut short can be run again. progress may be nil.
func Restore(ctx context.Context, config Config, source *tiles.Reader, progress func(done, total int64)) (Restored, error) {
	l, err := prepare(ctx, config)
	if err != nil {
		return Restored{}, err
	}
	defer l.watermark.close()
	release, err := l.excludeWriters(ctx)
	if err != nil {
		return Restored{}, err
	}
	defer release()

	r := restoration{Ledger: l, source: source, progress: progress}
	if progress == nil {
		r.progress = func(int64, int64) {}
	}
	if err := r.chooseCheckpoint(ctx); err != nil {
		return Restored{}, err
	}
	if whole, err := r.streamIsWhole(ctx); whole || err != nil {
		return Restored{Needless: whole}, err
	}
	if err := r.checkWhole(ctx); err != nil {
		return Restored{}, err
	}
	return r.rebuild(ctx)
}

// excludeWriters takes the lease.
func (l *Ledger) excludeWriters(ctx context.Context) (release func(), _ error) {
	release = l.campaign(ctx)
	wait, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for {
		holder, replaced := l.holder.watch()
		if holder == l.name {
			return release, nil
		}
		if !await(wait, replaced) {
			release()
			return nil, cmp.Or(ctx.Err(), errors.New("a ledger is writing to this stream; stop every `rollbook serve` of this log first"))
		}
	}
}

type restoration struct {
	*Ledger
	source   *tiles.Reader
	progress func(done, total int64)

	own, target trust.Checkpoint
	tree        *tiles.Tree   // of target
	newest      *events.Entry // in it
}

// chooseCheckpoint finds the largest signed tree that the copy holds.
func (r *restoration) chooseCheckpoint(ctx context.Context) error {
	note, err := r.source.Checkpoint(ctx)
	if err != nil {
		return err
	}
	copied, err := r.key.Open(note)
	if err != nil || copied.Size == 0 {
		return fmt.Errorf("%v is no copy of the log of %v: its checkpoint is not signed by %s", r.source, r.config.Dir, r.key.Key())
	}
	if r.own, err = r.ownCheckpoint(); err != nil {
		return err
	}
	// A crash may have come between signing a checkpoint and publishing it.
	if r.own.Size > copied.Size && r.aimAt(ctx, r.own) == nil {
		return nil
	}
	return r.aimAt(ctx, copied)
}

func (r *restoration) aimAt(ctx context.Context, c trust.Checkpoint) error {
	r.target, r.tree = c, r.source.Tree(c.Tree())
	newest, err := r.tree.Entries(ctx, []int64{c.Size - 1})
	if err == nil {
		r.newest = newest[0]
	}
	return err
}

// streamIsWhole reads the stream from its start, and reports whether it holds
// the copy, and is as long as any checkpoint that can be found.
func (r *restoration) streamIsWhole(ctx context.Context) (bool, error) {
	size, err := r.readStream(ctx, func(e *events.Entry) error {
		if e.I == r.newest.I && e.Hash != r.newest.Hash {
			return refuseFork("the stream and %v differ by entry %d; they are two histories, so %s", r.source, e.I, newOrigin)
		}
		return nil
	})
	if err == nil {
		err = checkReach(size, max(r.target.Size, r.own.Size, r.acknowledged, r.stream.Restored()))
	}
	if err == nil {
		err = r.checkOthers(ctx, size, func(c trust.Checkpoint, _ string) error { return checkReach(size, c.Size) })
	}
	if errors.Is(err, stream.ErrDamaged) {
		return false, nil
	}
	return err == nil, err
}

// checkWhole holds the copy against every checkpoint that can be found.
func (r *restoration) checkWhole(ctx context.Context) error {
	size := r.target.Size
	tooShort := fmt.Sprintf("use a newer copy, or %s", newOrigin)
	check := func(c trust.Checkpoint, holder string) error {
		if c.Size > size {
			return fmt.Errorf("%v has %d entries, but %s holds a checkpoint of %d; %s", r.source, size, holder, c.Size, tooShort)
		}
		return checkPrefix(c, holder, r.tree.Hashes(ctx))
	}
	shared, err := r.awaitSharedCheckpoint(ctx)
	if err := cmp.Or(err, check(r.own, r.config.Dir.String()), check(shared, "NATS")); err != nil {
		return err
	}
	policy := r.config.Policy
	held, err := r.askWitnesses(ctx, policy, r.witnesses, size, check)
	if shorter, ok := errors.AsType[*shorterError](err); ok {
		return fmt.Errorf("%v %w; %s", r.source, shorter, tooShort)
	} else if err != nil {
		return err
	}

	silent := func(w trust.Witness) bool { return held[w.Name] == 0 }
	switch {
	case policy.NeedsWitnesses() && policy.Suffice(silent):
		return fmt.Errorf("nothing shows that %v is the whole log: the witnesses that did not answer, or hold nothing of it, could have cosigned more; try again when they are back, or %s", r.source, newOrigin)
	case !policy.NeedsWitnesses() && max(r.own.Size, shared.Size) < size:
		return fmt.Errorf("nothing shows that %v is the whole log: there is no witness to ask, and %v is older than the copy, so the log may have signed more; %s", r.source, r.config.Dir, newOrigin)
	}
	return nil
}

// rebuild replaces the stream, once all that goes into it is known to be sound.
func (r *restoration) rebuild(ctx context.Context) (Restored, error) {
	if err := r.readCopy(ctx, 0, func([][]byte) error { return nil }); err != nil {
		return Restored{}, err
	}
	salvaged, err := r.salvage(ctx)
	if err != nil {
		return Restored{}, err
	}
	done := Restored{Copied: r.target.Size, Salvaged: int64(len(salvaged))}
	done.Lost = max(r.acknowledged-done.Copied-done.Salvaged, 0)
	if err := r.remember(r.target); err != nil {
		return done, err
	}
	if err := r.stream.Replace(ctx, done.Copied+done.Salvaged); err != nil {
		return done, err
	}
	filler, err := r.stream.Fill(ctx, r.name)
	if err != nil {
		return done, err
	}
	add := func(entries [][]byte) error { return filler.Add(ctx, entries) }
	if err := r.readCopy(ctx, 1, add); err != nil {
		return done, err
	}
	if err := add(salvaged); err != nil {
		return done, err
	}
	if err := filler.Flush(ctx); err != nil {
		return done, err
	}
	return done, os.Remove(r.config.Dir.Path(salvageFile))
}

// readCopy makes one of two passes over the copy's bundles, each checked against the signed root.
func (r *restoration) readCopy(ctx context.Context, pass int64, each func([][]byte) error) error {
	size := r.target.Size
	for from := int64(0); from < size; from += tiles.Width {
		entries, err := r.tree.Bundle(ctx, from/tiles.Width)
		if err == nil {
			err = each(entries)
		}
		if err != nil {
			return err
		}
		r.progress((pass*size+min(from+tiles.Width, size))/2, size)
	}
	return nil
}

// salvage returns the entries past the copy that were acknowledged but never
// signed, as far as their hash chain is unbroken, and keeps them on disk.
func (r *restoration) salvage(ctx context.Context) ([][]byte, error) {
	path := r.config.Dir.Path(salvageFile)
	earlier, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	tail, err := r.stream.Tail(ctx, r.target.Size)
	if err != nil {
		return nil, err
	}
	var (
		entries [][]byte
		lines   []byte
		newest  = r.newest
	)
	for _, b := range append([]stream.Block{{Lines: earlier}}, tail...) {
		for _, line := range b.Entries() {
			if e, err := events.Parse(line); err == nil && e.Follows(newest) == nil {
				entries, lines, newest = append(entries, line), append(append(lines, line...), '\n'), e
			}
		}
	}
	return entries, durable.WriteFile(path, lines, 0o600)
}
