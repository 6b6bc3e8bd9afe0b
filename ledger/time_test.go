package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

const year = 365 * 24 * time.Hour

func (w *world) awaitKind(game int64, kind events.Kind) *events.Entry {
	w.Helper()
	testenv.Eventually(w, fmt.Sprintf("a %s in game %d", kind, game), func() bool { return w.newest(game).Kind == kind })
	return w.newest(game)
}

func (w *world) awaitWarning(text string) {
	w.Helper()
	testenv.Eventually(w, "a warning of "+text, func() bool { return strings.Contains(strings.Join(w.Warnings(), "\n"), text) })
}

func TestSilentGamesExpireOrLapse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 50)
	w.must(w.start())
	seed := events.Seed{7}
	text, _ := seed.MarshalText()
	held := w.seal(`,"ttl":60`)
	withheld := w.seal(fmt.Sprintf(`,"ttl":60,"commitment":"%v"`, dice.Commit(seed)))
	patient := w.seal(`,"scheme":"correspondence"`)

	if e := w.awaitKind(held, events.KindReveal); e.End != events.EndExpired {
		t.Errorf("the end is %s", e.End)
	}
	w.awaitKind(withheld, events.KindLapse)
	w.restart()
	w.expect("order skipped", w.send("%s", bothContribute(withheld)))
	const reveal = `{"kind":"reveal","game":%d,"end":"abort","seed":"%s"}`
	w.expect("commitment", w.send(reveal, withheld, events.Hash{}))
	answers := w.send("["+reveal+","+reveal+"]", withheld, text, withheld, text)
	if w.expect("ok ok", answers); answers[0].Entry.I != answers[1].Entry.I {
		t.Error("the late reveal was logged twice")
	}
	if report := w.audit(); report.Games.Verified != 2 || w.newest(patient).Kind != events.KindSeal {
		t.Errorf("the audit is %+v", report)
	}
}

func TestADecidedGameThatFallsSilentKeepsItsResult(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 50)
	w.must(w.start())
	game := w.seal(`,"ttl":60,"scheme":"live","first":0`)
	w.log(`{"kind":"contribution","game":%d,"n":1,"seat":0,%s}`, game, value)
	d := w.log(`{"kind":"roll","game":%d,"n":1}`, game).Dice
	w.log(`[{"kind":"move","game":%d,"n":1,"play":%v},{"kind":"cube","game":%[1]d,"n":2,"seat":1,"action":"double"},{"kind":"cube","game":%[1]d,"n":2,"seat":0,"action":"drop"}]`, game, openingPlay(d))
	if e := w.awaitKind(game, events.KindReveal); e.End != events.EndDrop || e.Winner.V != 1 || e.Points != 1 {
		t.Errorf("the reveal is %s", e.Raw)
	}
}

func TestDowntimeDoesNotCountAsSilence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 100)
	w.must(w.start())
	game := w.seal(`,"ttl":120`)
	w.stop()
	w.pass(3 * time.Minute)
	back := w.clock.True()
	w.must(w.start())
	if served := time.UnixMilli(w.awaitKind(game, events.KindReveal).T).Sub(back); served < time.Minute {
		t.Errorf("the game expired %v after the ledger was back", served)
	}
}

func TestAGameThatTheLedgerHoldsUpForDrandIsNotSilent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 100)
	w.must(w.start())
	w.drand.away.Store(true)
	w.awaitWarning("beacon")
	refused := w.seal(fmt.Sprintf(`,"ttl":120,"commitment":"%v"`, dice.Commit(events.Seed{7})))
	w.expect("ok unavailable", w.sendAs(site, "%s", bothContribute(refused)))
	silent := w.seal(`,"ttl":180,"scheme":"live"`)
	w.log("%s", bothContribute(silent))

	w.awaitKind(silent, events.KindReveal)
	if e := w.newest(refused); e.Kind != events.KindContribution {
		t.Fatalf("while its next step was refused, the game got %s", e.Raw)
	}
	back := w.clock.True()
	w.drand.away.Store(false)
	if served := time.UnixMilli(w.awaitKind(refused, events.KindLapse).T).Sub(back); served < time.Minute {
		t.Errorf("the game lapsed %v after drand was back", served)
	}
}

func TestPlayGoesOnWhileDrandIsAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 200)
	w.config.Lead = time.Minute
	w.must(w.start())
	sealed, live := w.dealt(""), w.seal(`,"scheme":"live","rules":"dice"`)
	waiting, late := w.seal(`,"ttl":300`), w.seal("")
	named := w.log("%s", bothContribute(waiting))
	w.drand.away.Store(true)
	w.awaitWarning("beacon")

	w.pass(10 * time.Minute)
	w.log(`{"kind":"roll","game":%d,"n":2}`, sealed)
	w.log("%s", bothContribute(live))
	w.log(`{"kind":"roll","game":%d,"n":1}`, live)
	w.expect("ok unavailable", w.sendAs(site, "%s", bothContribute(late)))
	impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	w.expect("anchor-pending", w.Submit(impatient, site, []events.Command{{Kind: events.KindRoll, Game: waiting, N: 1}}))
	if err := w.Ready(); err != nil {
		t.Errorf("not ready: %v", err)
	}

	w.restart()
	w.drand.away.Store(false)
	if a := w.send(`{"kind":"roll","game":%d,"n":1}`, waiting)[0]; a.Error != nil || a.Anchor.Round != named.Round {
		t.Errorf("round %d was named, and the answer is %+v", named.Round, a)
	}
	w.log("%s", bothContribute(late))
	if report := w.audit(); report.Verdict != verify.Verified {
		t.Errorf("the audit is %+v", report)
	}
}

func TestAJumpOfTheClockPoisonsNothing(t *testing.T) {
	t.Parallel()
	for _, jump := range []time.Duration{year, -time.Hour} {
		for _, when := range []string{"running", "at a start", "at a start with no beacon"} {
			t.Run(fmt.Sprint(jump, " ", when), func(t *testing.T) {
				t.Parallel()
				w := running(t)
				game := w.dealt(`,"ttl":1800`)
				w.clock.Jump(jump)
				w.drand.away.Store(when == "at a start with no beacon")
				if when != "running" {
					w.restart()
				}
				w.pass(5 * time.Second)
				before := w.clock.True()
				logged := time.UnixMilli(w.log(`{"kind":"roll","game":%d,"n":2}`, game).T)
				if logged.Before(before.Add(-20*time.Minute)) || logged.After(w.clock.True().Add(6*time.Second)) {
					t.Errorf("at %v an entry is dated %v", before, logged)
				}
				if when == "running" {
					w.dealt("")
				}
				w.clock.Jump(-jump)
				w.drand.away.Store(false)
				w.dealt("")
				if report := w.audit(); report.Verdict != verify.Verified || w.newest(game).Kind != events.KindRoll {
					t.Errorf("the audit is %+v", report)
				}
			})
		}
	}
}
