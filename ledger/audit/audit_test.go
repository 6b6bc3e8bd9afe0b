package audit_test

import (
	"testing"

	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func open(t testing.TB, dir string) *tiles.Reader {
	t.Helper()
	reader, err := tiles.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func TestGrades(t *testing.T) {
	log := logtest.Build(t, logtest.Config{Games: 6, Signed: true, Witnessed: true})
	report, err := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust}).Run(t.Context())
	if err != nil || report.Verdict != verify.Verified || report.Precedence.Proven != 4 || report.Precedence.Signed != 2 {
		t.Fatalf("%+v, %v", report, err)
	}
}
