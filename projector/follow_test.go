package projector

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// A running is a projector as a ledger runs it.
type running struct {
	database
	metrics *prometheus.Registry
	stop    func()
}

func run(t *testing.T, url string, l *logtest.Log) *running {
	r := &running{database: openDatabase(t, url), metrics: prometheus.NewRegistry()}
	r.logKey = l.Genesis.Genesis.Key
	c := configOf(l)
	c.Interval, c.Metrics = 10*time.Millisecond, r.metrics
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.Run(ctx, c)
	}()
	r.stop = func() { cancel(); <-done }
	t.Cleanup(r.stop)
	return r
}

func (r *running) metric(name string) int64 {
	for _, family := range testenv.Must(r.metrics.Gather()) {
		if m := family.GetMetric()[0]; family.GetName() == "rollbook_projector_"+name {
			return int64(m.GetGauge().GetValue() + m.GetCounter().GetValue())
		}
	}
	return -1
}

func (r *running) awaitMetric(name string, want int64) {
	r.t.Helper()
	testenv.Eventually(r.t, fmt.Sprint(name, " is ", want), func() bool { return r.metric(name) == want })
}

func TestOneOfSeveralWritesAndAnotherTakesOver(t *testing.T) {
	l, url := testenv.Must(logtest.New(t.TempDir(), varied(2))), pgtest.URL(t)
	first := run(t, url, l)
	first.awaitMetric("writing", 1)
	second := run(t, url, l)
	testenv.Check(t, l.Grow(1000))
	second.awaitMetric("entries", l.Checkpoint.Size)
	if second.metric("writing") != 0 {
		t.Fatal("both write")
	}
	first.stop()
	testenv.Check(t, l.Grow(1000))
	second.awaitMetric("entries", l.Checkpoint.Size)

	// While Postgres hangs, the lag shows it and reads go on.
	blocker := testenv.Must(second.pool.Begin(t.Context()))
	testenv.Must(blocker.Exec(t.Context(), `LOCK rollbook_store.rolls`))
	before := l.Checkpoint.Size
	testenv.Check(t, l.Grow(500))
	second.awaitMetric("lag_entries", l.Checkpoint.Size-before)
	if page, err := second.Search(t.Context(), Filter{}); err != nil || page.Size != before {
		t.Errorf("%+v, %v", page, err)
	}
	testenv.Check(t, blocker.Rollback(t.Context()))
	second.awaitMetric("lag_entries", 0)

	reference := newDatabase(t)
	reference.fill(configOf(l))
	second.expectContents("after a takeover", reference.contents())
}

func TestAStalledWriterIsReplaced(t *testing.T) {
	set(t, &stallTime, 50*time.Millisecond)
	l, d := logtest.Build(t, logtest.Config{Games: 1}), newDatabase(t)
	d.fill(configOf(l))
	frozen := testenv.Must(d.connect(t.Context()))
	defer hangUp(frozen)
	testenv.Eventually(t, "the lock is free", func() bool { return testenv.Must(tryLock(t.Context(), frozen)) })
	testenv.Check(t, l.Grow(100))
	run(t, d.url, l).awaitMetric("entries", l.Checkpoint.Size)
}

func TestALedgerServesNoRowsOfAnotherLogOrHistory(t *testing.T) {
	d := newDatabase(t)
	unavailable := func(db *DB) {
		t.Helper()
		if page, err := db.Search(t.Context(), Filter{}); !errors.Is(err, ErrUnavailable) {
			t.Errorf("%+v, %v", page, err)
		}
	}
	unavailable(d.DB)
	d.fill(configOf(logtest.Build(t, logtest.Config{Games: 2})))
	for _, other := range []logtest.Config{{Seed: 1, Games: 1}, {Games: 8, AtOnce: 1}} {
		l := logtest.Build(t, other)
		r := run(t, d.url, l)
		testenv.Eventually(t, "it is refused", func() bool { return r.metric("failures_total") > 0 })
		unavailable(r.DB)
		if other.Seed == 0 {
			pgtest.Exec(t, d.url, `DROP SCHEMA rollbook, rollbook_store CASCADE`)
			testenv.Eventually(t, "the cleared database is filled", func() bool {
				page, err := r.Search(t.Context(), Filter{})
				return err == nil && len(page.Games) == len(l.Games)
			})
		}
		r.stop()
	}
}
