package monitor_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/monitor"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A watch is a running monitor. Its findings may be read once it has ended.
type watch struct {
	t        *testing.T
	metrics  *prometheus.Registry
	findings strings.Builder
	cancel   func()
	ended    chan error
}

func start(t *testing.T, place, state string, trusted trust.Trust) *watch {
	reader, err := tiles.Open(place)
	testenv.Check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	w := &watch{t: t, metrics: prometheus.NewRegistry(), cancel: cancel, ended: make(chan error, 1)}
	go func() {
		w.ended <- monitor.Run(ctx, monitor.Config{
			Reader: reader, Trust: trusted, State: state, Every: time.Millisecond,
			Findings: &w.findings, Log: slog.New(slog.DiscardHandler), Metrics: w.metrics,
		})
	}()
	return w
}

func (w *watch) await(metric string, least int64) {
	w.t.Helper()
	testenv.Eventually(w.t, metric, func() bool {
		families, _ := w.metrics.Gather()
		for _, f := range families {
			if m := f.GetMetric()[0]; f.GetName() == "rollbook_audit_"+metric {
				return m.GetGauge().GetValue()+m.GetCounter().GetValue() >= float64(least)
			}
		}
		return false
	})
}

// stopAt waits until a log is checked, and returns the number of findings.
func (w *watch) stopAt(log *logtest.Log) int {
	w.t.Helper()
	w.await("checked_entries", log.Checkpoint.Size)
	w.cancel()
	testenv.Check(w.t, <-w.ended)
	return strings.Count(w.findings.String(), `"fault":"duplicate"`)
}

// repeating seals every fifth game under the first one's name.
var repeating = logtest.Config{Games: 6, Rules: events.RulesDice, Rolls: 5, Witnessed: true, Seal: func(k int, c *events.Command) string {
	if k%5 == 0 {
		c.Match = "again"
	}
	return ""
}}

func TestEachFindingComesOnceAcrossRestarts(t *testing.T) {
	log, state := logtest.Build(t, repeating), filepath.Join(t.TempDir(), "state")
	w := start(t, log.Dir, state, log.Trust)
	w.await("findings_total", 1)
	testenv.Check(t, log.Play(5, 0))
	testenv.Check(t, log.Grow(3))
	if n := w.stopAt(log); n != 2 {
		t.Errorf("%d findings, not 2:\n%s", n, &w.findings)
	}
	testenv.Check(t, log.Play(2, 0))
	if n := start(t, log.Dir, state, log.Trust).stopAt(log); n != 1 {
		t.Errorf("%d findings after a restart, not 1", n)
	}
	if n := start(t, log.Dir, state, trust.Trust{}).stopAt(log); n != 3 {
		t.Errorf("%d findings under another policy, not all 3", n)
	}
}

func TestItWaitsForASourceThatIsAway(t *testing.T) {
	log := logtest.Build(t, repeating)
	var away atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if away.Load() {
			http.NotFound(w, r)
			return
		}
		http.FileServer(http.Dir(log.Dir)).ServeHTTP(w, r)
	}))
	defer server.Close()
	w := start(t, server.URL, filepath.Join(t.TempDir(), "state"), log.Trust)
	w.await("checked_entries", log.Checkpoint.Size)
	away.Store(true)
	testenv.Check(t, log.Play(5, 0))
	w.await("errors_total", 3)
	away.Store(false)
	if n := w.stopAt(log); n != 2 {
		t.Errorf("%d findings, not 2", n)
	}
}

func TestAForkWhileItWasStoppedEndsItWithEvidence(t *testing.T) {
	log, state := logtest.Build(t, repeating), filepath.Join(t.TempDir(), "state")
	start(t, log.Dir, state, log.Trust).stopAt(log)
	other := repeating
	other.Rolls = 9
	forked := logtest.Build(t, other)
	for _, trusted := range []trust.Trust{log.Trust, {}} {
		w := start(t, forked.Dir, state, trusted)
		if _, ok := errors.AsType[*audit.Fork](<-w.ended); !ok {
			t.Fatal("no fork was reported")
		}
		var line struct {
			Fault       string
			Checkpoints []string
		}
		testenv.Check(t, json.Unmarshal([]byte(w.findings.String()), &line))
		if line.Fault != "tree" || strings.Join(line.Checkpoints, "") != string(log.Checkpoint.Note)+string(forked.Checkpoint.Note) {
			t.Errorf("%+v", line)
		}
	}
}

func TestItNeverOverwritesAFileThatIsNotItsState(t *testing.T) {
	log := logtest.Build(t, repeating)
	err := <-start(t, log.Dir, log.PolicyFile(), log.Trust).ended
	if text, _ := os.ReadFile(log.PolicyFile()); err == nil || string(text) != log.Trust.Policy.String() {
		t.Errorf("%v; the file now has %q", err, text)
	}
}
