package projector

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
)

// register publishes the follower's metrics until unregister is called. They are
// worked out when asked for, so the lag grows also while Postgres hangs.
func (f *follower) register(ctx context.Context) (unregister func()) {
	if f.Metrics == nil {
		return func() {}
	}
	gauge := func(name, help string, value func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "rollbook_projector_" + name, Help: help},
			func() float64 { return float64(value()) })
	}
	collectors := []prometheus.Collector{
		gauge("entries", "Entries of the log that are in Postgres.", f.projected.Load),
		gauge("lag_entries", "Entries under the newest checkpoint that are not in Postgres yet.", func() int64 { return f.lag(ctx) }),
		gauge("writing", "1 if this process writes to Postgres, 0 if it stands by or cannot connect.", func() int64 {
			if f.writing.Load() {
				return 1
			}
			return 0
		}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "rollbook_projector_failures_total", Help: "Tries to fill Postgres that failed.",
		}, func() float64 { return float64(f.failures.Load()) }),
	}
	f.Metrics.MustRegister(collectors...)
	return func() {
		for _, c := range collectors {
			f.Metrics.Unregister(c)
		}
	}
}
