package witness

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

// Beacons gives a drand chain's verified beacons, and its newest for round 0.
type Beacons interface {
	Beacon(ctx context.Context, round int64) (beacon.Beacon, error)
}

// A clock tells the time unless drand shows that it is later. A witness whose
// clock is behind would date a checkpoint before a round that was already out.
type clock struct {
	now     func() time.Time
	chain   events.Chain
	beacons Beacons

	mu    sync.Mutex
	round time.Time // the time of a round that was out
	seen  time.Time // when it was fetched, by the monotonic clock
}

func (c *clock) read() (time.Time, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	floor := c.floor()
	now := c.now()
	if lag := floor.Sub(now); lag > clockSlack {
		return now, fmt.Errorf("this witness's clock is at least %v behind drand; it signs again once it is set", lag.Round(time.Millisecond))
	}
	return now, nil
}

// floor is the earliest that it can be now, if the monotonic clock gains no
// more than a thousandth. So a relay that is away or stale stops nothing.
func (c *clock) floor() time.Time {
	if c.seen.IsZero() {
		return time.Time{}
	}
	passed := time.Since(c.seen)
	return c.round.Add(passed - passed/1000)
}

func (c *clock) compare(ctx context.Context) error {
	newest, err := c.beacons.Beacon(ctx, 0)
	if err != nil {
		return fmt.Errorf("checking the clock: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if round := time.UnixMilli(c.chain.Time(newest.Round)); round.After(c.floor()) {
		c.round, c.seen = round, time.Now()
	}
	return nil
}

// follow compares once a round, shortly before this clock says that it is due.
// That finds a lag of much less than a period.
func (c *clock) follow(ctx context.Context, log *slog.Logger) {
	for healthy := true; ; {
		soon := c.now().Add(2 * clockSlack).UnixMilli()
		select {
		case <-time.After(min(time.Duration(c.chain.Time(c.chain.RoundAt(soon)+1)-soon)*time.Millisecond, time.Minute)):
		case <-ctx.Done():
			return
		}
		err := c.compare(ctx)
		if _, lag := c.read(); lag != nil {
			err = lag
		}
		if err != nil && healthy && ctx.Err() == nil {
			log.WarnContext(ctx, "the check of the clock fails", "err", err)
		} else if err == nil && !healthy {
			log.InfoContext(ctx, "the clock agrees with drand again")
		}
		healthy = err == nil
	}
}
