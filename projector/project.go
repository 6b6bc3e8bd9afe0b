package projector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A Config says which log fills a database, and by whose trust it is judged.
// Rows that were graded under another trust are made again.
type Config struct {
	Source *tiles.Reader
	Trust  trust.Trust
	// Rebuild makes all rows again. It does not override a refusal or a fork.
	Rebuild bool
	// Interval is the pause between two looks at a log that is followed. The default is half a second.
	Interval time.Duration

	// These may be nil.
	Progress func(done, total int64)
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

func (c *Config) setDefaults() {
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	if c.Progress == nil {
		c.Progress = func(int64, int64) {}
	}
	if c.Interval == 0 {
		c.Interval = 500 * time.Millisecond
	}
}

// A RefusalError means that a database holds what must not be written over:
// another log, or the schema of a newer rollbook.
type RefusalError struct{ Reason string }

func (e *RefusalError) Error() string { return e.Reason }

func refusef(format string, args ...any) error { return &RefusalError{fmt.Sprintf(format, args...)} }

const howToClear = "give another database, or clear this one with DROP SCHEMA rollbook, rollbook_store CASCADE"

// lockWait is time enough for Postgres to notice that the writer before was killed.
var lockWait = 10 * time.Second

// Project fills the database up to the source's newest checkpoint, from where it
// stands, and returns the audit's report on the whole log, with the findings of this run.
//
// A failed game is no error. At a fault of the log the entries before it are
// written, and the error is an [*events.Fault]. So it is for a source that has
// forked from the log in the database, and then nothing is written.
func (db *DB) Project(ctx context.Context, c Config) (report audit.Report, err error) {
	c.setDefaults()
	if _, err := c.Source.Checkpoint(ctx); err != nil {
		return report, err // before anything is made in the database
	}
	writer, err := db.connect(ctx)
	if err != nil {
		return report, err
	}
	defer hangUp(writer)
	for deadline := time.Now().Add(lockWait); ; {
		if locked, err := tryLock(ctx, writer); err != nil {
			return report, err
		} else if locked {
			break
		}
		if time.Now().After(deadline) {
			return report, errors.New("another projector is writing to the database; stop it, or wait behind it with --follow")
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return report, err
		}
	}
	err = db.withProjection(ctx, writer, &c, func(cursor) {}, func(p *projection) error {
		note, err := c.Source.Checkpoint(ctx)
		if err == nil {
			report, err = p.catchUp(ctx, note)
		}
		return err
	})
	return report, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
