package projector

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events/trust"
)

// stallTime is how long the writer may leave the database behind and unchanged
// before another projector takes its place.
var stallTime = 2 * time.Minute

// standBy returns once the connection holds the writer's lock.
func (f *follower) standBy(ctx context.Context, conn *pgx.Conn) error {
	for moved, looks := time.Now(), 0; ; looks++ {
		if locked, err := tryLock(ctx, conn); locked || err != nil {
			return err
		}
		var size int64 // stays 0 until the writer has made the table
		_ = conn.QueryRow(ctx, `SELECT size FROM rollbook_store.cursor WHERE $1 IN (key, '')`, f.db.logKey).Scan(&size)
		switch {
		case f.projected.Swap(size) != size && looks > 0:
			moved = time.Now()
			f.db.refusal.Store(nil) // the writer has found nothing to refuse
		case size == 0 || f.lag(ctx) == 0:
			moved = time.Now()
		case time.Since(moved) > stallTime:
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

// sourceSize returns 0 for a source that is away.
func (f *follower) sourceSize(ctx context.Context) int64 {
	note, _ := f.Source.Checkpoint(ctx)
	newest, _ := trust.Peek(note)
	return newest.Size
}

// lag returns the number of the source's entries that the database lacks, as far as is known.
func (f *follower) lag(ctx context.Context) int64 {
	return max(f.sourceSize(ctx)-f.projected.Load(), 0)
}
