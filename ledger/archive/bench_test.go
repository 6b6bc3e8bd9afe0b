package archive_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// rolls returns a busy log of rolls, with so many games open at its end.
func rolls(b *testing.B, entries int64, open int) *logtest.Log {
	config := logtest.Config{AtOnce: open, Rules: events.RulesDice, Schemes: []events.Scheme{events.SchemeSealed}, Rolls: 100}
	l := must(logtest.New(b.TempDir(), config))
	testenv.Check(b, l.Grow(entries))
	return l
}

// measure reports the processor time of op, the kernel's included, which other
// load on the machine disturbs less than it does the wall clock.
func measure(b *testing.B, op func()) {
	used := func() float64 {
		times := must((&process.Process{Pid: int32(os.Getpid())}).Times())
		return (times.User + times.System) * float64(time.Second/time.Microsecond)
	}
	before := used()
	for b.Loop() {
		op()
	}
	b.ReportMetric((used()-before)/float64(b.N), "cpu-µs/op")
}

// BenchmarkWrite takes a million entries as a ledger at full speed hands them over.
func BenchmarkWrite(b *testing.B) {
	w := worldOf(b, rolls(b, 1_000_000, 1024))
	measure(b, func() {
		w.config.LogDir, w.config.IndexDir = b.TempDir(), b.TempDir()
		testenv.Check(b, w.Close())
		w.open(trust.Checkpoint{})
		for tick := range slices.Chunk(w.entries, 25_000) {
			for block := range slices.Chunk(tick, 512) {
				w.Append(block)
			}
			testenv.Check(b, w.Publish(b.Context(), w.sign(w.Size()), true))
		}
		testenv.Check(b, w.Close())
	})
}

// BenchmarkRead shows that nothing but the open games makes a read or a start slower.
func BenchmarkRead(b *testing.B) {
	small := int64(testenv.Size(100_000, 1_000_000))
	for _, shape := range []struct {
		entries int64
		open    int
	}{{small, 1024}, {10 * small, 1024}, {2 * small, int(small / 10)}} {
		b.Run(fmt.Sprintf("entries=%d,open=%d", shape.entries, shape.open), func(b *testing.B) {
			l := rolls(b, shape.entries, shape.open)
			config, ctx := archive.Config{LogDir: l.Dir, IndexDir: b.TempDir()}, b.Context()
			testenv.Check(b, must(archive.Open(ctx, config, l.Checkpoint)).Close())
			b.Run("start", func(b *testing.B) {
				measure(b, func() {
					a := must(archive.Open(ctx, config, l.Checkpoint))
					testenv.Check(b, a.OpenGames(ctx, func(*events.Entry) error { return nil }))
					testenv.Check(b, a.Close())
				})
			})

			a, k := must(archive.Open(ctx, config, l.Checkpoint)), 0
			defer a.Close()
			testenv.Check(b, a.Publish(ctx, l.Checkpoint, true))
			game := func() int64 { k += 7919; return l.Games[k%len(l.Games)] }
			b.Run("game", func(b *testing.B) { measure(b, func() { must(a.Game(ctx, game())) }) })
			b.Run("record", func(b *testing.B) { measure(b, func() { must(a.Record(ctx, game())) }) })
			b.Run("new seal", func(b *testing.B) {
				measure(b, func() {
					_, _, err := a.Sealed(logtest.Server, "new", game())
					testenv.Check(b, err)
				})
			})
		})
	}
}
