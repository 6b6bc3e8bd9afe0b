package witness

import (
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/rollbook/rollbook/events/trust"
)

type groupMetrics struct {
	requests, quorums *prometheus.CounterVec
	seconds           *prometheus.HistogramVec
	size, offset      *prometheus.GaugeVec
}

func newGroupMetrics(registry prometheus.Registerer, witnesses []trust.Witness) groupMetrics {
	add, byWitness := promauto.With(registry), []string{"witness"}
	m := groupMetrics{
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "rollbook_witness_requests_total", Help: "Checkpoints offered to a witness, by outcome.",
		}, []string{"witness", "outcome"}),
		quorums: add.NewCounterVec(prometheus.CounterOpts{
			Name: "rollbook_witness_quorums_total", Help: "Tries for the policy's quorum, by whether it was met.",
		}, []string{"met"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rollbook_witness_request_seconds", Help: "Time until a witness answered or was given up.",
		}, byWitness),
		size: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "rollbook_witness_cosigned_size", Help: "Size of the newest checkpoint that a witness cosigned.",
		}, byWitness),
		offset: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "rollbook_witness_clock_offset_seconds", Help: "A witness's newest timestamp, less the ledger's time when it came.",
		}, byWitness),
	}
	// A series that starts at zero shows its first failure as a rise.
	for _, w := range witnesses {
		m.size.WithLabelValues(label(w))
		for _, o := range outcomes {
			m.requests.WithLabelValues(label(w), string(o))
		}
	}
	return m
}

// label is needed because a policy's names are any bytes, and Prometheus panics at all but UTF-8.
func label(w trust.Witness) string { return strings.ToValidUTF8(w.Name, "?") }

func (m groupMetrics) count(w *remote, o outcome) {
	m.requests.WithLabelValues(label(w.Witness), string(o)).Inc()
}

func (m groupMetrics) quorum(met bool) { m.quorums.WithLabelValues(strconv.FormatBool(met)).Inc() }

func (m groupMetrics) observe(got reply, took time.Duration) {
	name := label(got.from.Witness)
	m.seconds.WithLabelValues(name).Observe(took.Seconds())
	if got.cosignature.Line != nil {
		m.size.WithLabelValues(name).Set(float64(got.size))
		m.offset.WithLabelValues(name).Set(float64(got.offset))
	}
	m.count(got.from, got.outcome)
}
