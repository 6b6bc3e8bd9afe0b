//go:build faults && linux

package ordeal

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/internal/faults"
)

func TestKillsUnderLoad(t *testing.T) {
	t.Parallel()
	w, l := newWorld(t, t.TempDir())
	w.addWitness()
	stop := w.play(crowd{players: 8, rolls: 20, pause: 2 * time.Millisecond})
	random := rand.New(rand.NewPCG(7, 0))
	within := func(d time.Duration) { pause(t.Context(), time.Duration(random.Int64N(int64(d)))) }

	kills, early := testenv.Size(12, 200), 0
	for k := range kills {
		began := time.Now()
		l.start()
		startTakes := time.Since(began)
		w.awaitPlay()
		within(400 * time.Millisecond)
		l.crash()
		if k%4 == 0 {
			l.launch()
			within(startTakes)
			l.crash()
			early++
		}
	}
	l.start()
	w.awaitPlay()
	stop()
	t.Logf("%d kills under load, and %d more in the middle of a start", kills, early)
	w.check()
}

// points returns a pattern for each step by which the write path changes the disk.
func points() []string {
	all := []string{"stream.publish", "index commit", "syncdir .*/data$", "syncdir .*/log$", "syncdir .*/tile/0", "syncdir .*/tile/entries", "mkdir .*/tile/"}
	for _, file := range []string{"/tile/entries/[^.]*$", "/tile/entries/.*[.]p/", "/tile/0/[^.]*$", "/tile/0/.*[.]p/", "/tile/1/", "/signed$", "/log/checkpoint$"} {
		for _, verb := range []string{"write", "sync", "rename"} {
			all = append(all, verb+" .*"+file)
		}
	}
	return all
}

// fail has a point fail until it was reached, and reports how often it did.
func (l *ledger) fail(mode, point string, reach func()) int {
	l.w.Helper()
	l.w.must(os.RemoveAll(l.control + ".hits"))
	l.inject("", mode+" "+point)
	reach()
	hits := func() int {
		text, _ := os.ReadFile(l.control + ".hits")
		return strings.Count(string(text), "\n")
	}
	testenv.Eventually(l.w, mode+" "+point, func() bool { return hits() > 0 })
	l.inject("", "")
	return hits()
}

func TestEachWriteAndSyncFailsBothWays(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"before", "after", "exit-before", "exit-after"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w, l := newWorld(t, t.TempDir())
			l.start()
			stop := w.play(steady)
			exits, tried, hits := strings.HasPrefix(mode, "exit"), 0, 0
			for k, point := range points() {
				if exits && !testenv.Long() && k%4 != 0 {
					continue
				}
				tried++
				hits += l.fail(mode, point, func() {})
				if exits {
					l.expect(faults.ExitStatus)
					l.start()
				}
				w.awaitPlay()
				size := w.noteCheckpoint(l).Size
				testenv.Eventually(t, "a new checkpoint", func() bool { return w.noteCheckpoint(l).Size > size })
			}
			// The index is saved seldom, but always at a stop.
			hits += l.fail(mode, "index save", func() { l.signal(os.Interrupt) })
			l.status()
			l.start()
			w.awaitPlay()
			stop()
			t.Logf("%d points failed %d times", tried+1, hits)
			w.check()
		})
	}
}
