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
	// Latencies has one item for each request.
	Latencies []time.Duration
}

func newFigure(entriesEach int, elapsed time.Duration, latencies [][]time.Duration) Figure {
	all := slices.Concat(latencies...)
	return Figure{int64(len(all) * entriesEach), elapsed, all}
}

// Rate returns entries a second.
func (f Figure) Rate() float64 { return float64(f.Entries) / f.Elapsed.Seconds() }

// Percentile returns the latency that a percentage of the requests kept within.
// It sorts Latencies.
func (f Figure) Percentile(percent int) time.Duration {
	if len(f.Latencies) == 0 {
		return 0
	}
	slices.Sort(f.Latencies)
	return f.Latencies[(len(f.Latencies)*percent+99)/100-1]
}
