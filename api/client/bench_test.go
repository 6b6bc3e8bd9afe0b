package client_test

import (
	"testing"

	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/internal/testenv"
)

// BenchmarkWholeGames plays 1,024 sealed games at once, with the ledger in the same process.
func BenchmarkWholeGames(b *testing.B) {
	for _, v := range []via{overHTTP, overNATS} {
		b.Run(string(v), func(b *testing.B) {
			c, entries := dial(b, startLedger(b), v), int64(0)
			for b.Loop() {
				b.StopTimer()
				games := testenv.Must(load.Script(b.Context(), c, secret, 1024))
				b.StartTimer()
				entries += testenv.Must(games.Play(b.Context(), 1024)).Entries
			}
			b.ReportMetric(float64(entries)/b.Elapsed().Seconds(), "entries/s")
		})
	}
}
