package api

import (
	"cmp"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/rollbook/rollbook/events"
)

// The transports, as metrics name them.
const (
	overHTTP = "http"
	overNATS = "nats"
)

// No label holds text that a client has chosen.
type metrics struct {
	seconds  *prometheus.HistogramVec
	refusals *prometheus.CounterVec
	reads    *prometheus.CounterVec
	strays   prometheus.Counter
	complain rate.Sometimes // keeps a fault that readers can set off from flooding the log
}

func newMetrics(a *API) *metrics {
	with := promauto.With(a.config.Metrics)
	gauge := func(name, help string, b *budget) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(b.used.Load()) })
	}
	gauge("rollbook_api_request_bytes", "Memory charged to game servers' requests in progress.", &a.shares.all)
	gauge("rollbook_api_reply_bytes", "Memory charged to public answers that are being sent.", &a.replies)
	gauge("rollbook_api_readers", "Public requests in progress, feeds among them.", &a.readers)
	gauge("rollbook_api_feeds", "Open feeds of server-sent events.", &a.feeds)
	return &metrics{
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rollbook_api_request_seconds", Help: "Time from a game server's request to its answer.",
			Buckets: prometheus.ExponentialBucketsRange(0.0002, 20, 16),
		}, []string{"transport", "request"}),
		refusals: with.NewCounterVec(prometheus.CounterOpts{
			Name: "rollbook_api_refusals_total", Help: "Game servers' requests that were refused as a whole.",
		}, []string{"transport", "code"}),
		reads: with.NewCounterVec(prometheus.CounterOpts{
			Name: "rollbook_api_reads_total", Help: "Public requests that have been answered.",
		}, []string{"route", "status"}),
		strays: with.NewCounter(prometheus.CounterOpts{
			Name: "rollbook_api_stray_requests_total", Help: "NATS requests that were dropped, for a reply subject outside their server's inbox.",
		}),
		complain: rate.Sometimes{Interval: 10 * time.Second},
	}
}

func (m *metrics) called(transport string, j *job, start time.Time, refusal *events.Refusal) {
	m.seconds.WithLabelValues(transport, j.name).Observe(time.Since(start).Seconds())
	if refusal != nil {
		m.refusals.WithLabelValues(transport, string(refusal.Code)).Inc()
	}
}

func (m *metrics) read(pattern string, status int) {
	m.reads.WithLabelValues(cmp.Or(pattern, "other"), strconv.Itoa(status)).Inc()
}
