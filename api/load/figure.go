// Package load puts a ledger under a measured load, for `rollbook bench` and
// the benchmarks. What it plays is really logged, and stays in that log.
package load

import (
	"slices"
	"time"
)

// A Figure is what one load measured.
type Figure struct {
	Entries int64
	Elapsed time.Duration
	// Latencies has one item for each request, in rising order.
	Latencies []time.Duration
}

func newFigure(entries int64, elapsed time.Duration, latencies [][]time.Duration) Figure {
	all := slices.Concat(latencies...)
	slices.Sort(all)
	return Figure{entries, elapsed, all}
}

// Rate returns entries a second.
func (f Figure) Rate() float64 { return float64(f.Entries) / f.Elapsed.Seconds() }

// Percentile returns the latency that a percentage of the requests kept within.
func (f Figure) Percentile(percent int) time.Duration {
	if len(f.Latencies) == 0 {
		return 0
	}
	return f.Latencies[(len(f.Latencies)*percent+99)/100-1]
}
