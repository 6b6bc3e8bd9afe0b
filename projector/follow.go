package projector

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rollbook/rollbook/ledger/audit"
)

// Follow keeps the database up with a growing log until the context ends. It
// outlasts Postgres or the source being away. Of several that share a database one
// writes, and the others stand by. It returns early, as [DB.Project] does, for what
// waiting cannot cure, and if it cannot reach the source or Postgres at the start.
func (db *DB) Follow(ctx context.Context, c Config) error {
	if _, err := c.Source.Checkpoint(ctx); err != nil {
		return err
	}
	conn, err := db.connect(ctx)
	if err != nil {
		return err
	}
	hangUp(conn)
	return newFollower(db, c).follow(ctx, func(err error) bool {
		_, refused := errors.AsType[*RefusalError](err)
		return refused || audit.Fatal(err)
	})
}

// Run is [DB.Follow] for a ledger's own log: it tries again after every error, and
// returns only when the context ends. While the database is refused, so are reads.
// On a small machine it gives way to a busy ledger, and catches up afterwards.
func (db *DB) Run(ctx context.Context, c Config) {
	f := newFollower(db, c)
	if runtime.GOMAXPROCS(0) <= fewCores {
		f.pacer.size = func() int64 { return f.sourceSize(ctx) }
	}
	_ = f.follow(ctx, func(error) bool { return false }) // the context's error
}

// A follower is the state of one call of Follow or Run.
type follower struct {
	Config
	db        *DB
	projected atomic.Int64 // the size that the database was last seen to have
	writing   atomic.Bool
	failures  atomic.Int64
	pause     *backoff.ExponentialBackOff
	complaint string // the last error that was logged
	pacer     pacer
}

func newFollower(db *DB, c Config) *follower {
	c.setDefaults()
	f := &follower{Config: c, db: db, pause: backoff.NewExponentialBackOff()}
	f.pause.InitialInterval, f.pause.MaxInterval = c.Interval, 20*c.Interval
	f.pacer.size = func() int64 { return 0 }
	return f
}

func (f *follower) follow(ctx context.Context, final func(error) bool) error {
	progress := f.Progress
	f.Progress = func(done, total int64) {
		if progress(done, total); done < total {
			f.pacer.rest(ctx)
		}
	}
	defer f.register(ctx)()
	for {
		err := f.session(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_, forked := errors.AsType[*audit.Fork](err)
		if _, refused := errors.AsType[*RefusalError](err); refused || forked {
			f.db.refusal.Store(&RefusalError{err.Error()})
		}
		if final(err) {
			return err
		}
		f.failed(err)
		if err := sleep(ctx, f.pause.NextBackOff()); err != nil {
			return err
		}
	}
}

func (f *follower) failed(err error) {
	f.failures.Add(1)
	if err.Error() != f.complaint {
		f.complaint = err.Error()
		f.Log.Warn("Postgres is falling behind the log; trying again", "err", err)
	}
}

func (f *follower) succeeded() {
	if f.pause.Reset(); f.complaint != "" {
		f.complaint = ""
		f.Log.Info("Postgres is keeping up with the log again")
	}
}

// session returns the error that ended one connection's work.
func (f *follower) session(ctx context.Context) error {
	writer, err := f.db.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(writer)
	if err := f.standBy(ctx, writer); err != nil {
		return err
	}
	f.writing.Store(true)
	defer f.writing.Store(false)
	onWritten := func(at cursor) {
		f.projected.Store(at.size)
		f.db.refusal.Store(nil)
	}
	return f.db.withProjection(ctx, writer, &f.Config, onWritten, func(p *projection) error {
		defer func() { f.Rebuild = f.Rebuild && p.erasing }() // once is enough
		return f.keepUp(ctx, p)
	})
}

func (f *follower) keepUp(ctx context.Context, p *projection) error {
	var done []byte
	for {
		began := time.Now()
		note, away := f.Source.Checkpoint(ctx)
		var err error
		if away != nil || bytes.Equal(note, done) {
			// A writer that has lost its connection has lost the lock, and maybe its database.
			err = p.writer.Ping(ctx)
		} else {
			f.pacer.begin()
			if _, err = p.catchUp(ctx, note); err == nil {
				done = note
			}
		}
		// A source that is away or stale has cost the projection nothing.
		switch {
		case errors.Is(err, audit.ErrBehind):
			f.failed(err)
		case err != nil:
			return err
		case away != nil:
			f.failed(away)
		default:
			f.succeeded()
		}
		// A round costs much the same however few entries each game has in it, so a slow one waits longer.
		if err := sleep(ctx, min(max(f.Interval, restRatio*time.Since(began)), 4*f.Interval)); err != nil {
			return err
		}
	}
}
