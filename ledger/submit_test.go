package ledger_test

import (
	"crypto/ed25519"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger"
)

func TestEveryStepCanBeRepeatedAfterARestartAndTheEnd(t *testing.T) {
	t.Parallel()
	w := running(t)
	type sent struct {
		body    string
		answers []events.Answer
	}
	var history []sent
	send := func(format string, args ...any) events.Answer {
		body := fmt.Sprintf(format, args...)
		answers := w.send("%s", body)
		w.expect(strings.TrimSpace(strings.Repeat("ok ", len(answers))), answers)
		history = append(history, sent{body, answers})
		return answers[0]
	}
	repeatAll := func() {
		size := w.Archive().Size()
		for _, h := range history {
			for i, again := range w.send("%s", h.body) {
				if first := h.answers[i]; again.Error != nil || again.Entry.Hash != first.Entry.Hash || (again.Anchor == nil) != (first.Anchor == nil) {
					t.Fatalf("%s again: %+v, want %+v", h.body, again, first)
				}
			}
		}
		if w.Archive().Size() != size {
			t.Fatal("a repeat was logged")
		}
	}

	game := send(`{"kind":"seal","match":"m1","number":1,"players":["ann","bob"],"first":0}`).Entry.I
	send(`[{"kind":"contribution","game":%d,"n":1,"seat":0,"value":"9f2c"},{"kind":"contribution","game":%[1]d,"n":1,"seat":1,"by":"server"}]`, game)
	roll := send(`{"kind":"roll","game":%d,"n":1}`, game)
	if roll.Anchor == nil || roll.Anchor.Kind != events.KindAnchor || roll.Entry.Seed.Set {
		t.Fatalf("the first roll's answer is %+v", roll)
	}
	board := backgammon.Start()
	play := board.Plays(0, roll.Entry.Dice)[0]
	send(`{"kind":"move","game":%d,"n":1,"play":%q}`, game, board.Format(0, play))
	send(`[{"kind":"cube","game":%d,"n":2,"seat":1,"action":"double"},{"kind":"cube","game":%[1]d,"n":2,"seat":0,"action":"take"}]`, game)
	repeatAll()
	w.restart()
	repeatAll()
	if second := send(`{"kind":"roll","game":%d,"n":2}`, game); second.Anchor != nil {
		t.Error("the second roll of a draw brings the anchor")
	}
	send(`{"kind":"reveal","game":%d,"end":"resign","winner":0,"points":2}`, game)
	repeatAll()
	w.restart()
	repeatAll()

	w.expect("ok", w.send(`{"kind":"seal","match":"m1","number":1,"players":["ann","bob"],"first":0,"scheme":"sealed","ttl":3600}`))
	w.expect("conflict", w.send(`{"kind":"seal","match":"m1","number":1,"players":["ann","eve"],"first":0}`))
	w.expect("conflict", w.send(`{"kind":"contribution","game":%d,"n":1,"seat":0,"value":"9f2d"}`, game))
	w.expect("conflict", w.send(`{"kind":"move","game":%d,"n":1,"play":[]}`, game))
	w.expect("conflict", w.send(`{"kind":"cube","game":%d,"n":2,"seat":0,"action":"drop"}`, game))
	w.expect("conflict", w.send(`{"kind":"reveal","game":%d,"end":"abort"}`, game))
	w.expect("orphan", w.send(`{"kind":"roll","game":%d,"n":3}`, game))
	w.expect("forbidden", w.sendAs(ledger.Server{Name: "other"}, `{"kind":"roll","game":%d,"n":1}`, game))
	if report := w.audit(); report.Verdict != verify.Verified || report.Games.Verified != 1 {
		t.Errorf("the audit is %+v", report)
	}
}

func TestArraysSkipOnlyTheGameThatWasRefused(t *testing.T) {
	t.Parallel()
	w := running(t)
	a, b := w.dealt(""), w.dealt("")
	rolls := func(steps ...any) []events.Answer {
		return w.send("["+strings.Repeat(`,{"kind":"roll","game":%d,"n":%v}`, len(steps)/2)[1:]+"]", steps...)
	}
	w.expect("ok order ok skipped ok", rolls(a, 2, a, 4, b, 2, a, 3, b, 3))
	w.expect("ok ok ok ok ok", rolls(a, 1, a, 2, a, 3, a, 3, a, 4))
	w.expect("invalid skipped ok unknown-game skipped", rolls(a, `"five"`, a, 5, b, 4, 999, 1, 999, 2))
	w.expect("order skipped", rolls(a, 9, a, `"five"`))
	w.expect("unknown-game", rolls(a+1, 1))
	if got := w.newest(a).N; got != 4 {
		t.Errorf("the newest roll is %d, want 4", got)
	}

	const seal = `{"kind":"seal","match":"twin","number":%d,"players":["ann","bob"],"commitment":"%v"}`
	one, two := events.Hash{1}, events.Hash{2}
	answers := w.send("["+seal+","+seal+","+seal+","+seal+"]", 1, one, 1, one, 1, two, 2, one)
	w.expect("ok ok conflict reuse", answers)
	if answers[0].Entry.I != answers[1].Entry.I {
		t.Error("one seal, twice in an array, opened two games")
	}
	w.restart()
	w.expect("reuse", w.send(seal, 3, one))
	w.expect("ok", w.sendAs(ledger.Server{Name: "other"}, seal, 1, one))
}

func TestOneStepFromManyCallersIsLoggedOnce(t *testing.T) {
	t.Parallel()
	w := running(t)
	game := w.dealt("")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for n := 2; n <= 50; n++ {
				if a := w.sendAs(site, `{"kind":"roll","game":%d,"n":%d}`, game, n)[0]; a.Error != nil || a.Entry.N != n {
					t.Errorf("roll %d: %+v", n, a)
				}
			}
		})
	}
	callers.Wait()
	if entries, _ := w.Archive().Game(t.Context(), game); len(entries) != 4+50 {
		t.Errorf("the game has %d entries, want 54", len(entries))
	}
}

func TestFalseDiceUnderServerCustodyFailInPublic(t *testing.T) {
	t.Parallel()
	w := running(t)
	seed := events.Seed{7}
	text, _ := seed.MarshalText()
	game := w.seal(fmt.Sprintf(`,"rules":"dice","first":0,"commitment":"%v"`, dice.Commit(seed)))
	w.log("%s", bothContribute(game))
	w.expect("invalid", w.send(`{"kind":"roll","game":%d,"n":1}`, game))
	for n := 1; n <= 12; n++ {
		w.log(`{"kind":"roll","game":%d,"n":%d,"dice":[6,6]}`, game, n)
	}
	w.expect("commitment", w.send(`{"kind":"reveal","game":%d,"end":"abort","seed":"%v"}`, game, events.Hash{8}))
	reveal := w.log(`{"kind":"reveal","game":%d,"end":"abort","seed":"%s"}`, game, text)
	if again := w.log(`{"kind":"reveal","game":%d,"end":"abort","seed":"%s"}`, game, text); again.I != reveal.I {
		t.Error("the reveal was logged twice")
	}
	w.expect("orphan", w.send(`{"kind":"roll","game":%d,"n":13,"dice":[6,6]}`, game))
	if report := w.audit(); len(report.Findings) != 1 || report.Findings[0].Fault != events.CodeDice {
		t.Errorf("the audit is %+v", report)
	}
}

func TestLedgerCustodyIsNoOracle(t *testing.T) {
	t.Parallel()
	w := running(t)
	game := w.dealt("")
	for a := 1; a <= 6; a++ {
		for b := 1; b <= 6; b++ {
			w.expect("invalid", w.send(`{"kind":"roll","game":%d,"n":2,"dice":[%d,%d]}`, game, a, b))
		}
	}
}

func TestSignedContributions(t *testing.T) {
	t.Parallel()
	w := running(t)
	key := ed25519.NewKeyFromSeed(make([]byte, 32))
	game := w.seal(fmt.Sprintf(`,"scheme":"live","keys":["%x",""]`, key.Public()))
	contribute := func(state events.Hash) []events.Answer {
		sig := dice.Sign(key, state, 0, make([]byte, 16))
		return w.send(`{"kind":"contribution","game":%d,"n":1,"seat":0,"value":"%032d","sig":"%v"}`, game, 0, sig)
	}
	state := w.newest(game).Hash
	w.log(`{"kind":"contribution","game":%d,"n":1,"seat":1,%s}`, game, value)
	w.expect("signature", w.send(`{"kind":"contribution","game":%d,"n":1,"seat":0,%s}`, game, value))
	w.expect("signature", contribute(w.newest(game).Hash))
	w.expect("invalid", w.send(`{"kind":"contribution","game":%d,"n":1,"seat":2,%s,"sig":"00"}`, game, value))
	w.expect("ok", contribute(state))
	w.expect("ok", contribute(state))
}

func TestPseudonyms(t *testing.T) {
	t.Parallel()
	w := running(t)
	players := func(server ledger.Server, match, names string) [2]string {
		answers := w.sendAs(server, `{"kind":"seal","match":%q,"number":1,"players":[%s]}`, match, names)
		w.expect("ok", answers)
		return answers[0].Entry.Seal.Players
	}
	const names = `"Анна <b>","bob@example.com"`
	stable := players(site, "a", names)
	w.restart()
	if stable != players(site, "b", names) || stable[1] != w.Pseudonym(site, "", "bob@example.com") {
		t.Error("stable pseudonyms changed")
	}
	if stable == players(ledger.Server{Name: "other"}, "a", names) {
		t.Error("two servers share pseudonyms")
	}
	fresh := ledger.Server{Name: "fresh", Pseudonyms: ledger.PseudonymsPerMatch}
	if players(fresh, "a", names) == players(fresh, "b", names) {
		t.Error("two matches share fresh pseudonyms")
	}
	plain := ledger.Server{Name: "plain", Pseudonyms: ledger.PseudonymsNone}
	if got := players(plain, "a", `"ann","bob"`); got != [2]string{"ann", "bob"} {
		t.Errorf("names as given are %v", got)
	}
	w.expect("invalid", w.sendAs(plain, `{"kind":"seal","match":"b","number":1,"players":[%s]}`, names))
	w.expect("seal", w.send(`{"kind":"seal","match":"c","number":1,"players":["ann","ann"]}`))
}

func TestOpenGamesAreLimitedForEachServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 20)
	w.config.Limits.OpenGames = 2
	w.must(w.start())
	const seal = `{"kind":"seal","match":"m","number":%d,"players":["ann","bob"]}`
	first := w.log(seal, 1).I
	w.log(seal, 2)
	w.restart()
	w.expect("overloaded", w.sendAs(site, seal, 3))
	w.expect("ok", w.sendAs(site, seal, 2))
	w.expect("ok", w.sendAs(ledger.Server{Name: "other"}, seal, 3))
	w.log(`{"kind":"reveal","game":%d,"end":"abort"}`, first)
	w.expect("ok", w.sendAs(site, seal, 3))
}

func TestArraysLargerThanABlock(t *testing.T) {
	t.Parallel()
	w := running(t)
	long := strings.Repeat("x", 64)
	var seals []string
	for number := range events.MaxCommands {
		seals = append(seals, fmt.Sprintf(`{"kind":"seal","match":%q,"number":%d,"players":["a","b"],"tags":[[%[1]q,%[1]q,%[1]q,%[1]q],[%[1]q,%[1]q,%[1]q,%[1]q]]}`, long, number+1))
	}
	last := w.log("[%s]", strings.Join(seals, ","))
	if last.I != events.MaxCommands || w.audit().Games.Open != events.MaxCommands {
		t.Errorf("the last seal is entry %d", last.I)
	}
	if again := w.log("[%s]", strings.Join(seals, ",")); again.I != last.I {
		t.Errorf("its repeat is entry %d", again.I)
	}
}
