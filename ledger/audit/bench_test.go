package audit_test

import (
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// BenchmarkAudit times whole audits, from files to the report, with every check on.
func BenchmarkAudit(b *testing.B) {
	busy := int64(testenv.Size(300_000, 10_000_000))
	for _, c := range []struct {
		name string
		logtest.Config
	}{
		{"rolls", logtest.Config{Entries: busy, AtOnce: 1024, Schemes: sealed, Rules: events.RulesDice}},
		{"witnessed", logtest.Config{Entries: busy, AtOnce: 1024, Schemes: sealed, Rules: events.RulesDice, Witnessed: true}},
		{"moves", logtest.Config{Entries: busy, AtOnce: 1024, Schemes: sealed}},
		{"live", logtest.Config{Entries: busy, AtOnce: 1024, Schemes: live, Rules: events.RulesDice}},
		{"signed", logtest.Config{Games: 200, AtOnce: 200, Schemes: live, Rules: events.RulesDice, Signed: true}},
		{"own-rounds", logtest.Config{Games: 2000, Schemes: sealed, Rules: events.RulesDice, Rolls: 10, OwnRounds: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			log := logtest.Build(b, c.Config)
			reader := open(b, log.Dir)
			var report audit.Report
			b.ReportAllocs()
			for b.Loop() {
				var err error
				if report, err = audit.New(reader, audit.Options{Trust: log.Trust}).Run(b.Context()); err != nil || report.Verdict != verify.Verified {
					b.Fatalf("%+v, %v", report, err)
				}
			}
			b.ReportMetric(float64(report.Size)*float64(b.N)/b.Elapsed().Seconds(), "entries/s")
			b.ReportMetric(float64(report.Anchors)*float64(b.N)/b.Elapsed().Seconds(), "anchors/s")
		})
	}
}
