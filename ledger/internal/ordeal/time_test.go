//go:build faults && linux

package ordeal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// open returns a new game, once it has had its first roll.
func (l *ledger) open(scheme events.Scheme, more string) int64 {
	l.w.Helper()
	game := l.log(sealOf(scheme, more)).I
	l.log(rolls(scheme, game, 1, 1)...)
	return game
}

func TestPlayGoesOnWhileDrandIsAway(t *testing.T) {
	t.Parallel()
	w, l := newWorld(t, t.TempDir())
	l.env = []string{"ROLLBOOK_LEAD=5s"} // so that the named round is not out before drand leaves
	l.start()
	running := map[events.Scheme]int64{}
	for _, scheme := range []events.Scheme{events.SchemeSealed, events.SchemeLive} {
		running[scheme] = l.open(scheme, "")
	}
	late := l.log(sealOf(events.SchemeSealed, "")).I
	waiting := l.log(sealOf(events.SchemeSealed, `,"ttl":60`)).I
	named := l.log(contributions(waiting, 1)...).Round
	w.drand.away.Store(true)

	away, n := time.Duration(testenv.Size(10, 600))*time.Second, 2
	for start := time.Now(); time.Since(start) < away && pause(t.Context(), time.Second); n++ {
		for scheme, game := range running {
			l.log(rolls(scheme, game, n, 1)...)
		}
		if n == 4 {
			l.crash()
			l.start()
		}
	}
	l.awaitReadiness(`"status":"ready".*drand`)
	if _, refusal := l.send(w.token, contributions(late, 1)...); refusal == nil || refusal.Code != events.CodeUnavailable {
		t.Errorf("naming a round with no fresh beacon got %v", refusal)
	}
	if game := l.get(fmt.Sprint("/v1/games/", waiting)); strings.Contains(game, `"kind":"anchor"`) {
		t.Fatalf("the game did not have to wait: %s", game)
	}

	w.drand.away.Store(false)
	l.log(rolls(events.SchemeSealed, waiting, 1, 1)...)
	l.log(rolls(events.SchemeSealed, late, 1, 1)...)
	_, anchor, _ := strings.Cut(l.get(fmt.Sprint("/v1/games/", waiting)), `"kind":"anchor"`)
	if !strings.Contains(anchor, fmt.Sprintf(`"round":%d,`, named)) {
		t.Errorf("round %d was named, and the anchor is %.300s", named, anchor)
	}
	t.Logf("drand was away for %v, in which each running game had %d rolls", away, n-2)
	w.check()
}

func TestAFalseClockPoisonsNoTimeAndEndsNoGame(t *testing.T) {
	t.Parallel()
	for name, wrong := range map[string]time.Duration{"a year ahead": 365 * 24 * time.Hour, "an hour back": -time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, l := newWorld(t, t.TempDir())
			l.start()
			silent := l.open(events.SchemeLive, `,"ttl":600`)
			// It watches for long enough that the ledger looks for silent games twice.
			watch := func(when string, mostBehind time.Duration) {
				for start := time.Now(); time.Since(start) < 2500*time.Millisecond && pause(t.Context(), 100*time.Millisecond); {
					before := time.Now()
					logged := time.UnixMilli(l.log(sealOf(events.SchemeLive, "")).T)
					if logged.After(time.Now().Add(5*time.Second)) || logged.Before(before.Add(-mostBehind)) {
						t.Fatalf("%s the log's time is %v at %v", when, logged, before)
					}
				}
			}
			l.inject(".clock", wrong.String())
			watch("after the jump", 10*time.Second)
			l.crash()
			l.start()
			watch("after a start", 10*time.Second)
			if wrong > 0 {
				l.awaitReadiness(`"status":"ready".*clock`)
			} else {
				l.open(events.SchemeSealed, "")
			}
			l.crash()
			w.drand.away.Store(true)
			l.start()
			watch("after a start with no beacon", time.Minute) // it goes on from the last entry's

			w.drand.away.Store(false)
			l.inject(".clock", "0s")
			l.open(events.SchemeSealed, "")
			l.log(rolls(events.SchemeLive, silent, 2, 1)...)
			w.check()
		})
	}
}
