package projector

import (
	"context"
	"time"
)

const (
	// fewCores is the most cores on which filling Postgres would slow a ledger down.
	fewCores = 4
	// busyRate is the entries a second from which a ledger needs those cores.
	busyRate = 10_000
	// restRatio is how much longer the projector then rests than it works.
	restRatio = 7
	// longestRest keeps the cursor moving, so that nobody takes the writer for stalled.
	longestRest = 2 * time.Second
)

// A pacer lets the projector fall behind while a ledger beside it is busy.
// Players wait for writes, and nobody waits for rows.
type pacer struct {
	size func() int64 // of the log

	working time.Time // since when
	sampled time.Time
	sample  int64
	busy    bool
}

// begin marks the start of some work, and looks how fast the log has grown.
func (p *pacer) begin() {
	p.working = time.Now()
	if window := p.working.Sub(p.sampled); window >= time.Second/2 {
		size := p.size()
		p.busy = float64(size-p.sample) >= busyRate*window.Seconds()
		p.sampled, p.sample = p.working, size
	}
}

// rest ends some work, and begins the next.
func (p *pacer) rest(ctx context.Context) {
	if p.busy {
		_ = sleep(ctx, min(restRatio*time.Since(p.working), longestRest)) // the work ends with the context too
	}
	p.begin()
}
