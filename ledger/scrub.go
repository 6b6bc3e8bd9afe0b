package ledger

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

const (
	scrubAfter      = 2 * time.Second // a start
	scrubEvery      = 24 * time.Hour
	scrubAgainAfter = time.Minute // a pass that was cut short
	scrubRate       = 10_000      // entries a second
)

// scrub reads the whole stream, slowly, again and again. Nothing else reads its
// old blocks until tiles are lost, which is too late to learn that they have rotted.
func (l *Ledger) scrub(ctx context.Context) {
	pace := rate.NewLimiter(scrubRate, scrubRate)
	for pause := scrubAfter; await(ctx, time.After(pause)); {
		size, err := l.readStream(ctx, func(e *events.Entry) error {
			if e.I%scrubRate != 0 {
				return nil
			}
			return pace.WaitN(ctx, scrubRate)
		})
		switch {
		case errors.Is(err, stream.ErrDamaged):
			l.log.Error("the stream could no longer stand in for the tiles", "error", l.advise(err))
			l.rot.set(err)
		case err == nil:
			l.log.Info("the whole stream is sound", "size", size)
			l.rot.set(nil)
		}
		if pause = scrubEvery; err != nil {
			pause = scrubAgainAfter
		}
	}
}

// readStream checks the stream's hash chain from its start, and returns its size.
func (l *Ledger) readStream(ctx context.Context, each func(*events.Entry) error) (size int64, _ error) {
	last, err := l.stream.Last(ctx)
	if err != nil {
		return 0, err
	}
	var newest *events.Entry
	for b, err := range l.stream.Blocks(ctx, 1, last) {
		if err != nil {
			return 0, err
		}
		entries, err := l.unseen(b, newest)
		if err != nil {
			return 0, err
		}
		for _, newest = range entries {
			if err := each(newest); err != nil {
				return 0, err
			}
		}
	}
	return stream.HeadOf(newest).Size, nil
}
