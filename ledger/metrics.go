package ledger

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/rollbook/rollbook/events"
)

type metrics struct {
	factory promauto.Factory

	entries, commands, failedTerms prometheus.Counter
	refusals                       *prometheus.CounterVec
	answerSeconds, blockSeconds    prometheus.Histogram
	openGames, freeBytes           prometheus.Gauge
}

const namespace = "rollbook"

// newMetrics registers nothing if r is nil.
func newMetrics(r prometheus.Registerer) *metrics {
	f := promauto.With(r)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}
	}
	seconds := func(name, help string) prometheus.Histogram {
		return f.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.00025, 2, 17)})
	}
	return &metrics{
		factory:       f,
		entries:       f.NewCounter(counter("entries_written_total", "Entries that this process has made durable.")),
		commands:      f.NewCounter(counter("commands_total", "Commands that this process has answered.")),
		refusals:      f.NewCounterVec(counter("refusals_total", "Commands that were refused."), []string{"code"}),
		failedTerms:   f.NewCounter(counter("stream_failures_total", "Times that writing or following the stream failed and began again.")),
		answerSeconds: seconds("answer_seconds", "Time from a request's commands to their answers, waits for anchors included."),
		blockSeconds:  seconds("block_seconds", "Time that the stream takes to acknowledge a block."),
		openGames:     f.NewGauge(gauge("open_games", "Games with neither a reveal nor a lapse, as of this process's last term as the writer.")),
		freeBytes:     f.NewGauge(gauge("disk_free_bytes", "Free space on the disk of the data folder.")),
	}
}

func gauge(name, help string) prometheus.GaugeOpts {
	return prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}
}

func (m *metrics) observe(answers []events.Answer, took time.Duration) {
	m.commands.Add(float64(len(answers)))
	m.answerSeconds.Observe(took.Seconds())
	for _, a := range answers {
		if a.Error != nil {
			m.refusals.WithLabelValues(string(a.Error.Code)).Inc()
		}
	}
}

// watch adds the gauges that are read from a ledger whose archive is open.
func (m *metrics) watch(l *Ledger) {
	read := func(name, help string, value func() float64) { m.factory.NewGaugeFunc(gauge(name, help), value) }
	flag := func(set bool) float64 {
		if set {
			return 1
		}
		return 0
	}
	read("log_size", "Entries that are durable.", func() float64 { return float64(l.archive.Size()) })
	read("queue_depth", "Commands that await their answers.", func() float64 { return float64(l.queued.size()) })
	read("commands_awaiting_anchors", "Commands that wait for a drand round.", func() float64 { return float64(l.parked.size()) })
	read("writer", "1 if this process writes the log.", func() float64 { return flag(l.Writing()) })
	read("ready", "1 if this process takes commands.", func() float64 { return flag(l.Ready() == nil) })
	read("stream_damaged", "1 if the last reading of the whole stream found a block changed or missing.", func() float64 { return flag(l.rot.get() != nil) })
	read("checkpoint_age_seconds", "Time since the newest checkpoint was published.", func() float64 {
		return (l.config.Clock.Elapsed() - time.Duration(l.published.Load())).Seconds()
	})
	read("checkpoint_lag_entries", "Durable entries that the published checkpoint does not cover.", func() float64 {
		shown := l.archive.Checkpoint().Size
		return float64(l.archive.Size() - shown)
	})
	read("quorum_lag_entries", "Durable entries that no checkpoint with the witnesses' quorum covers; 0 if the policy asks for none.", func() float64 {
		witnessed := l.witnessed.Load()
		return flag(l.config.Policy.NeedsWitnesses()) * float64(l.archive.Size()-witnessed)
	})
	read("beacon_age_seconds", "Time since the newest beacon was due.", func() float64 {
		return float64(l.time.now()-l.chain.Time(l.newestBeacon.get().Round)) / 1000
	})
}
