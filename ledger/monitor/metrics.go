package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
)

type metrics struct {
	size, checked, caughtUp, quorum prometheus.Gauge
	games, grades                   *prometheus.GaugeVec
	findings                        *prometheus.CounterVec
	errors                          prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	f := promauto.With(registerer)
	gauge := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Name: "rollbook_audit_" + name, Help: help}
	}
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts(gauge(name, help)) }
	return &metrics{
		size:     f.NewGauge(gauge("log_entries", "The size of the log's newest checkpoint.")),
		checked:  f.NewGauge(gauge("checked_entries", "The entries that have been checked.")),
		caughtUp: f.NewGauge(gauge("caught_up_timestamp_seconds", "When the audit last reached the log's newest checkpoint.")),
		quorum:   f.NewGauge(gauge("quorum", "1 if that checkpoint has the policy's quorum.")),
		games:    f.NewGaugeVec(gauge("games", "The log's games, by verdict."), []string{"verdict"}),
		grades:   f.NewGaugeVec(gauge("verified_games", "The log's verified games, by grade."), []string{"precedence"}),
		findings: f.NewCounterVec(counter("findings_total", "The games that failed since the start, by fault."), []string{"fault"}),
		errors:   f.NewCounter(counter("errors_total", "The looks at the log that could not be finished.")),
	}
}

func (m *metrics) set(r audit.Report, caughtUp bool) {
	m.size.Set(float64(r.Size))
	m.checked.Set(float64(r.Checked))
	for verdict, n := range map[verify.Verdict]int64{
		verify.Verified: r.Games.Verified, verify.Failed: r.Games.Failed, verify.Withheld: r.Games.Withheld, verify.Open: r.Games.Open,
	} {
		m.games.WithLabelValues(string(verdict)).Set(float64(n))
	}
	for grade, n := range map[verify.Grade]int64{
		verify.Proven: r.Precedence.Proven, verify.Signed: r.Precedence.Signed, verify.Asserted: r.Precedence.Asserted,
	} {
		m.grades.WithLabelValues(grade.String()).Set(float64(n))
	}
	quorum := 0.0
	if r.Quorum {
		quorum = 1
	}
	m.quorum.Set(quorum)
	if caughtUp {
		m.caughtUp.SetToCurrentTime()
	}
}
