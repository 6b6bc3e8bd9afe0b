// Package clocktest has a clock for tests that runs fast and can be made to jump.
package clocktest

import (
	"sync/atomic"
	"time"
)

// A Clock is a ledger.Clock that runs some times faster than the machine's. It
// is safe for concurrent use.
type Clock struct {
	start  time.Time
	speed  int
	offset atomic.Int64
}

// New returns a clock that starts at the present.
func New(speed int) *Clock { return &Clock{start: time.Now(), speed: speed} }

// True returns the time of the world in which the clock runs, for its beacon
// and witnesses. It never jumps.
func (c *Clock) True() time.Time { return c.start.Round(0).Add(c.Elapsed()) }

// Now returns what the wall clock shows.
func (c *Clock) Now() time.Time { return c.True().Add(time.Duration(c.offset.Load())) }

// Jump sets the wall clock ahead or back. The monotonic one goes on as it was.
func (c *Clock) Jump(by time.Duration) { c.offset.Add(int64(by)) }

// Elapsed returns the time since New.
func (c *Clock) Elapsed() time.Duration { return time.Since(c.start) * time.Duration(c.speed) }

// After delivers once d has elapsed on this clock.
func (c *Clock) After(d time.Duration) <-chan time.Time {
	return time.After(d / time.Duration(c.speed))
}
