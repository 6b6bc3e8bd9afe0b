package projector

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
)

// stallTime is how long the writer may leave the database behind and unchanged
// before another projector takes its place.
var stallTime = 2 * time.Minute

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
	return db.follow(ctx, c, func(err error) bool {
		_, fault := errors.AsType[*events.Fault](err)
		_, refused := errors.AsType[*RefusalError](err)
		return fault || refused || errors.Is(err, verify.ErrUpgraded) || errors.Is(err, audit.ErrOtherLog)
	})
}

// Run is [DB.Follow] for a ledger's own log: it tries again after every error, and
// returns only when the context ends. While the database is refused, so are reads.
func (db *DB) Run(ctx context.Context, c Config) {
	_ = db.follow(ctx, c, func(error) bool { return false }) // the context's error
}

// A follower is the state of one call of follow.
type follower struct {
	Config
	db        *DB
	projected atomic.Int64 // the size that the database was last seen to have
	writing   atomic.Bool
	failures  atomic.Int64
	pause     *backoff.ExponentialBackOff
	complaint string // the last error that was logged
}

func (db *DB) follow(ctx context.Context, c Config, final func(error) bool) error {
	c.setDefaults()
	f := &follower{Config: c, db: db, pause: backoff.NewExponentialBackOff()}
	f.pause.InitialInterval, f.pause.MaxInterval = c.Interval, 20*c.Interval
	defer f.register(ctx)()
	for {
		err := f.session(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_, forked := errors.AsType[*audit.Fork](err)
		if _, refused := errors.AsType[*RefusalError](err); refused || forked {
			db.refusal.Store(&RefusalError{err.Error()})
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
		f.Log.Warn("search and statistics are falling behind; trying again", "err", err)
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
		note, err := f.Source.Checkpoint(ctx)
		if err == nil && !bytes.Equal(note, done) {
			if _, err = p.catchUp(ctx, note); err != nil && !errors.Is(err, audit.ErrBehind) {
				return err
			}
			done = note
		} else if err == nil {
			// A writer that has lost its connection has lost the lock, and maybe its database.
			if err := p.writer.Ping(ctx); err != nil {
				return err
			}
		}
		// A source that is away or stale has cost the projection nothing.
		if err != nil && ctx.Err() == nil {
			f.failed(err)
		} else if f.pause.Reset(); err == nil && f.complaint != "" {
			f.complaint = ""
			f.Log.Info("search and statistics have caught up")
		}
		if err := sleep(ctx, f.Interval); err != nil {
			return err
		}
	}
}

// standBy returns once the connection holds the writer's lock.
func (f *follower) standBy(ctx context.Context, conn *pgx.Conn) error {
	for moved := time.Now(); ; {
		if locked, err := tryLock(ctx, conn); locked || err != nil {
			return err
		}
		// The writer may not have made the table yet.
		var size int64
		_ = conn.QueryRow(ctx, `SELECT size FROM rollbook_store.cursor WHERE $1 IN (key, '')`, f.db.logKey).Scan(&size)
		if f.projected.Swap(size) != size || size == 0 || f.lag(ctx) == 0 {
			moved = time.Now()
		} else if time.Since(moved) > stallTime {
			f.Log.Warn("the projector that writes to the database has stalled; taking its place")
			if err := evict(ctx, conn); err != nil {
				return err
			}
			moved = time.Now()
		}
		if err := sleep(ctx, f.Interval); err != nil {
			return err
		}
	}
}

// lag returns the number of the source's entries that the database lacks, as far as is known.
func (f *follower) lag(ctx context.Context) int64 {
	note, _ := f.Source.Checkpoint(ctx) // a source that is away shows no entries
	newest, _ := trust.Peek(note)
	return max(newest.Size-f.projected.Load(), 0)
}
