package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api/stack/stacktest"
)

func TestBenchReportsWhatItLogged(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	if out, err := rollbook(t, "bench", s.URL, "--token", "rb_nobody.secret").CombinedOutput(); err == nil || !strings.Contains(string(out), "unauthorized") {
		t.Errorf("with a wrong token: %s, %v", out, err)
	}
	out, err := rollbook(t, "bench", s.URL, "--token", s.Token("bench"), "--duration", "100ms", "--games", "8", "--json").Output()
	var report struct{ Loads []benchRow }
	if err != nil || json.Unmarshal(out, &report) != nil || len(report.Loads) != 5 {
		t.Fatalf("%s, %v", out, err)
	}
	var reported int64
	for _, row := range report.Loads {
		if reported += row.Entries; row.PerSecond <= 0 || row.P50 <= 0 || row.P99 < row.P50 {
			t.Errorf("%+v", row)
		}
	}
	// Outside the timing, each game has a seal, two contributions, an anchor, an opening and at most a reveal.
	if untimed := s.Ledger.Archive().Size() - reported; untimed < 6*benchInFlight || untimed > 7*(benchInFlight+8) {
		t.Errorf("%d entries are reported, and %d more are logged", reported, untimed)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	out, err = rollbook(t, "audit", s.Dir.Path("log"), "--chain", s.Chain.Hash.String(), "--json").Output()
	if want := fmt.Sprintf(`"verified":%d,"failed":0,"withheld":0,"open":0`, benchInFlight+8); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("the audit is %s, %v", out, err)
	}
}
