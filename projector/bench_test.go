package projector

import (
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/localpg"
	"github.com/rollbook/rollbook/projector/stats"
)

var sizes = flag.String("entries", "200000", "the sizes of the benchmarks' logs, such as 1000000,10000000")

// busyLog has whole unsigned games of backgammon, 1,024 at once, among players
// who have about a hundred games each.
func busyLog(b *testing.B, entries int64, schemes ...events.Scheme) *logtest.Log {
	players := max(int(entries/8000), 2)
	return logtest.Build(b, logtest.Config{
		Entries: entries, AtOnce: 1024, Schemes: schemes,
		Seal: func(k int, c *events.Command) string {
			c.Players = &[2]string{fmt.Sprint("p", k%players), fmt.Sprint("p", (k+1)%players)}
			if k%3 == 0 {
				c.House, c.Tags = new(events.Seat(0)), &[2][]string{{}, {[]string{"paid", "unpaid"}[k%2]}}
			}
			return ""
		},
	})
}

// durableDatabase syncs as the private Postgres of a ledger does.
func durableDatabase(b *testing.B) database {
	testenv.Need(b, "initdb")
	server := testenv.Must(localpg.Start(b.Context(), localpg.Config{Dir: filepath.Join(b.TempDir(), "postgres")}))
	b.Cleanup(func() { testenv.Check(b, server.Close()) })
	return openDatabase(b, server.URL())
}

func eachSize(b *testing.B, f func(b *testing.B, entries int64)) {
	for size := range strings.SplitSeq(*sizes, ",") {
		b.Run(size, func(b *testing.B) { f(b, testenv.Must(strconv.ParseInt(size, 10, 64))) })
	}
}

func (d database) benchmarkFill(b *testing.B, l *logtest.Log) {
	c := configOf(l)
	c.Rebuild = true
	for b.Loop() {
		d.fill(c)
	}
	var bytes float64
	testenv.Check(b, d.pool.QueryRow(b.Context(), `SELECT pg_database_size(current_database())`).Scan(&bytes))
	b.ReportMetric(float64(l.Checkpoint.Size)*float64(b.N)/b.Elapsed().Seconds(), "entries/s")
	b.ReportMetric(bytes/float64(l.Checkpoint.Size), "disk-B/entry")
}

func BenchmarkFill(b *testing.B) {
	eachSize(b, func(b *testing.B, entries int64) {
		for _, scheme := range []events.Scheme{events.SchemeSealed, events.SchemeLive} {
			b.Run(string(scheme), func(b *testing.B) { durableDatabase(b).benchmarkFill(b, busyLog(b, entries, scheme)) })
		}
	})
}

// BenchmarkGrowth shows how filling and each read fare as the log grows:
//
//	go test ./projector -run '^$' -bench Growth -entries 1000000,10000000 -timeout 1h
func BenchmarkGrowth(b *testing.B) {
	eachSize(b, func(b *testing.B, entries int64) {
		l, d := busyLog(b, entries, events.SchemeSealed), durableDatabase(b)
		b.Run("fill", func(b *testing.B) { d.benchmarkFill(b, l) })
		d.fill(configOf(l))
		game := testenv.Must(d.Search(b.Context(), Filter{Match: fmt.Sprint("m", len(l.Games)/2)})).Games[0]
		search := func(f Filter) func() { return func() { testenv.Must(d.Search(b.Context(), f)) } }
		report := func(q stats.Query) func() { return func() { testenv.Must(d.Stats(b.Context(), q)) } }
		for _, read := range []struct {
			name string
			run  func()
		}{
			{"game", func() { d.lines(fmt.Sprint(`SELECT * FROM rollbook.rolls WHERE game = `, game.ID)) }},
			{"match", func() { testenv.Must(d.Match(b.Context(), game.Server, game.Match)) }},
			{"page-of-player", search(Filter{Player: game.Players[0]})},
			{"page-of-failed", search(Filter{Verdict: "failed"})},
			{"stats", report(stats.Query{})},
			{"stats-of-span", report(stats.Query{Since: time.UnixMilli(logtest.Start + 60_000), Until: game.Sealed})},
			{"stats-of-player", report(stats.Query{Player: game.Players[0]})},
			{"stats-by-player", report(stats.Query{By: stats.ByPlayer, Most: 100})},
		} {
			b.Run(read.name, func(b *testing.B) {
				for b.Loop() {
					read.run()
				}
			})
		}
	})
}
