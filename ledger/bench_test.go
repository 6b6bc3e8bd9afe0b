package ledger_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rollbook/rollbook/events"
)

// BenchmarkRolls times durable rolls in process, with tiles, index and
// checkpoints keeping up. scripts/bench holds the same against a peer.
func BenchmarkRolls(b *testing.B) {
	for _, inFlight := range []int{1, 64, 1024} {
		b.Run(fmt.Sprint(inFlight), func(b *testing.B) {
			w := newWorld(b, 1)
			w.must(w.start())
			games := make([]int64, max(inFlight, 2*b.N/events.MaxRolls+inFlight))
			for i := range games {
				games[i] = w.seal(`,"rules":"dice"`)
				w.log("%s", bothContribute(games[i]))
			}
			w.log(`{"kind":"roll","game":%d,"n":1}`, games[len(games)-1])

			var left, taken atomic.Int64
			left.Store(int64(b.N))
			var callers sync.WaitGroup
			b.ResetTimer()
			for range inFlight {
				callers.Go(func() {
					roll := []events.Command{{Kind: events.KindRoll, N: events.MaxRolls}}
					for left.Add(-1) >= 0 {
						if roll[0].N++; roll[0].N > events.MaxRolls {
							roll[0].Game, roll[0].N = games[taken.Add(1)-1], 1
						}
						if refusal := w.Submit(b.Context(), site, roll)[0].Error; refusal != nil {
							b.Error(refusal)
							return
						}
					}
				})
			}
			callers.Wait()
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "entries/s")
		})
	}
}
