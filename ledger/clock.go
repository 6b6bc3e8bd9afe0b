package ledger

import (
	"context"
	"time"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

// A Clock tells a ledger the time. It must be safe for concurrent use.
type Clock interface {
	// Now is the wall clock, which may be wrong and may jump.
	Now() time.Time
	// Elapsed is the monotonic clock, from any origin.
	Elapsed() time.Duration
	// After is [time.After] by the monotonic clock.
	After(time.Duration) <-chan time.Time
}

// SystemClock returns the machine's clock.
func SystemClock() Clock { return systemClock{time.Now()} }

type systemClock struct{ origin time.Time }

func (systemClock) Now() time.Time                         { return faults.Now() }
func (c systemClock) Elapsed() time.Duration               { return time.Since(c.origin) }
func (systemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

// await reports whether c delivered before ctx ended.
func await[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
