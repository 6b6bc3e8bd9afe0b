package projector

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

func TestManySmallRunsAndARebuildGiveTheSameRows(t *testing.T) {
	set(t, &shifts, []int{7, 10, 53})
	l, d := testenv.Must(logtest.New(t.TempDir(), varied(1))), newDatabase(t)
	c := configOf(l)
	for i := range int64(20) {
		testenv.Check(t, l.Grow(1+i*i*5))
		if i == 12 {
			testenv.Check(t, l.Lapse())
		}
		d.fill(c)
	}
	want := d.contents()
	pgtest.Exec(t, d.url, `CREATE VIEW mine AS SELECT game FROM rollbook.games`)
	c.Rebuild = true
	report := d.fill(c)
	d.expectContents("after a rebuild", want)

	games := report.Games
	if min(games.Verified, games.Failed, games.Withheld, games.Open, report.Precedence.Proven) == 0 {
		t.Fatalf("the log lacks a verdict: %+v", report.Counts)
	}
	d.expect(`SELECT count(*) FROM mine`, fmt.Sprintf("(%d)", len(l.Games)))
	d.expect(`SELECT sum(verified), sum(failed), sum(withheld), sum(open) FROM rollbook.servers`,
		fmt.Sprintf("(%d,%d,%d,%d)", games.Verified, games.Failed, games.Withheld, games.Open))
	d.expect(`SELECT sum(games), sum(won) - sum(lost) FROM rollbook.players`, fmt.Sprintf("(%d,0)", 2*len(l.Games)))

	// Each entry but the genesis is in exactly one row.
	entries := []string{`SELECT game AS entry FROM rollbook.games`, `SELECT reveal_entry FROM rollbook.games`}
	for _, name := range tableNames[:tableGames] {
		entries = append(entries, `SELECT entry FROM rollbook_store.`+name)
	}
	d.expect(`SELECT count(entry), count(DISTINCT entry), max(entry) FROM (`+strings.Join(entries, ` UNION ALL `)+`) e`,
		fmt.Sprintf("(%[1]d,%[1]d,%[1]d)", l.Checkpoint.Size-1))
}

func TestRowsSayWhatEntriesSay(t *testing.T) {
	l, d := logtest.Build(t, logtest.Config{Games: 6, Signed: true}), newDatabase(t)
	testenv.Check(t, l.Grow(400))
	d.fill(configOf(l))

	var moves, cube []string
	_, err := audit.New(configOf(l).Source, audit.Options{Entry: func(e *events.Entry, _ *verify.Game) error {
		switch e.Kind {
		case events.KindMove:
			play := strings.NewReplacer("],[", " ", ",", "/", "[", "", "]", "").Replace(e.Play.String())
			moves = append(moves, fmt.Sprintf(`(%d,%d,%d,%d,"%s ")`, e.Game, e.T, e.N, e.Seat.V, play))
		case events.KindCube:
			cube = append(cube, fmt.Sprintf("(%d,%d,%d,%s)", e.Game, e.N, e.Seat.V, e.Action))
		}
		return nil
	}}).Run(t.Context())
	testenv.Check(t, err)
	d.expect(`SELECT game, (extract(epoch FROM time) * 1000)::bigint, n, seat, play || ' ' FROM rollbook.moves ORDER BY entry`, strings.Join(moves, " "))
	d.expect(`SELECT game, n, seat, action FROM rollbook.cube_actions ORDER BY entry`, strings.Join(cube, " "))

	// The views alone give the dice again, and show no seed that the log keeps back.
	d.expect(`SELECT bool_and(sha256(seed) = commitment), bool_and(signed) FROM rollbook.draws`, "(t,t)")
	d.expect(`SELECT count(*) > 0, count(draws.seed) FROM rollbook.draws JOIN rollbook.games USING (game)
		WHERE verdict = 'open' AND (scheme = 'sealed' OR NOT rolled)`, "(t,0)")
	rolls, err := collect[struct {
		Match                        string
		Number                       int64
		Seed, Value0, Value1, Anchor []byte
		N                            int
		Die1, Die2                   int8
	}](t.Context(), d.pool, `
		SELECT g.match, number, d.seed, value0, value1, anchor, r.n, die1, die2
		FROM rollbook.rolls r JOIN rollbook.games g USING (game)
		JOIN rollbook.draws d ON d.game = r.game AND d.n = CASE r.scheme WHEN 'sealed' THEN 1 ELSE r.n END
		WHERE verdict = 'verified'`)
	if err != nil || len(rolls) < 100 {
		t.Fatal(len(rolls), err)
	}
	for _, r := range rolls {
		draw := dice.Draw{Match: r.Match, Number: r.Number, Values: [2][]byte{r.Value0, r.Value1}, Anchor: r.Anchor}
		if got := draw.Roll(events.Seed(r.Seed), r.N); got != (events.Dice{r.Die1, r.Die2}) {
			t.Fatalf("%+v gives %v", r, got)
		}
	}
}

func TestRepeatedSealsFailWhereverTheFirstOneIs(t *testing.T) {
	set(t, &batchEntries, 1)
	const games = 300
	var commitments []events.Commitment
	l := testenv.Must(logtest.New(t.TempDir(), logtest.Config{
		Rules: events.RulesDice, Rolls: 3, Schemes: []events.Scheme{events.SchemeLive},
		Cheat: func(e *events.Entry) {
			if e.Kind != events.KindSeal {
				return
			}
			// The first seal is in the same batch, in the one being written, or in Postgres.
			switch k := len(commitments); k % 10 {
			case 3:
				e.Seal.Match = fmt.Sprint("m", k/20*10)
			case 7:
				e.Seal.Commitment = commitments[k/20*10]
			case 9:
				e.Seal.Server, e.Seal.Match = fmt.Sprint("other", k), "m0"
			}
			commitments = append(commitments, e.Seal.Commitment)
		},
	}))
	d := newDatabase(t)
	for range 2 {
		testenv.Check(t, l.Play(games/2, 0))
		d.fill(configOf(l))
	}
	d.expect(`SELECT fault, count(*) FROM rollbook.games WHERE fault_entry = game GROUP BY 1 ORDER BY 1`, "(duplicate,30) (reuse,30)")
	d.expect(`SELECT count(*) FROM rollbook.games WHERE verdict = 'verified'`, "(240)")
}

func TestALateWitnessRaisesAGradeAndAnotherPolicyRegrades(t *testing.T) {
	l := logtest.Build(t, logtest.Config{Games: 1, Schemes: []events.Scheme{events.SchemeSealed}})
	d, c := newDatabase(t), configOf(l)
	c.Trust.Policy = testenv.Must(trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", l.Genesis.Genesis.Key, l.Witness.Key())))
	d.fill(c)
	d.expect(`SELECT precedence FROM rollbook.games`, "(asserted)")

	early := l.Checkpoint.With(l.Witness.Cosign(l.Checkpoint, logtest.Start/1000))
	testenv.Check(t, l.Append(&events.Entry{Kind: events.KindWitness, Checkpoint: early.Note}))
	d.fill(c)
	d.expect(`SELECT precedence FROM rollbook.games`, "(proven)")
	d.expect(`SELECT size FROM rollbook.checkpoints`, fmt.Sprintf("(%d)", early.Size))

	d.fill(configOf(l))
	d.expect(`SELECT precedence FROM rollbook.games`, "(asserted)")
}

func TestResumingReadsOnlyOpenGames(t *testing.T) {
	l, d := logtest.Build(t, logtest.Config{Entries: 3000}), newDatabase(t)
	testenv.Check(t, l.Grow(600))
	d.fill(configOf(l))
	testenv.Check(t, l.Play(0, 0))
	for n := range int64(10) {
		testenv.Check(t, os.Remove(filepath.Join(l.Dir, tiles.Path(tiles.At(tiles.BundleLevel, n, l.Checkpoint.Size)))))
	}
	d.fill(configOf(l))
	d.expect(`SELECT verdict, count(*) FROM rollbook.games GROUP BY 1`, fmt.Sprintf("(verified,%d)", len(l.Games)))
}

func TestWhatADatabaseRefuses(t *testing.T) {
	build := func(seed uint64, atOnce int, entries int64) Config {
		l := testenv.Must(logtest.New(t.TempDir(), logtest.Config{Seed: seed, AtOnce: atOnce, Witnessed: true}))
		testenv.Check(t, l.Grow(entries))
		return configOf(l)
	}
	d, held := newDatabase(t), build(1, 8, 500)
	d.fill(held)
	want := d.contents()
	refused := func(err error) bool { _, ok := errors.AsType[*RefusalError](err); return ok }
	forked := func(err error) bool { _, ok := errors.AsType[*audit.Fork](err); return ok }
	try := func(what string, c Config, expected func(error) bool) {
		t.Helper()
		if _, err := d.Project(t.Context(), c); !expected(err) {
			t.Errorf("%s: %v", what, err)
		}
		d.expectContents("after "+what, want)
	}

	try("a shorter copy", build(1, 8, 400), func(err error) bool { return errors.Is(err, audit.ErrBehind) })
	for _, rebuild := range []bool{false, true} {
		other, longer, level := build(2, 8, 600), build(1, 3, 600), build(1, 3, 500)
		other.Rebuild, longer.Rebuild, level.Rebuild = rebuild, rebuild, rebuild
		try("another log", other, refused)
		try("a longer fork", longer, forked)
		try("a fork of the same size", level, forked)
		try("a policy for another log", Config{Source: held.Source, Trust: other.Trust, Rebuild: rebuild}, func(err error) bool { return err != nil })
	}

	set(t, &lockWait, time.Millisecond)
	writer := testenv.Must(d.connect(t.Context()))
	for !testenv.Must(tryLock(t.Context(), writer)) {
		t.Log("the writer before has not let go yet")
	}
	try("a second writer", held, func(err error) bool { return err != nil && strings.Contains(err.Error(), "another projector") })
	for _, from := range []int64{0, 500} {
		stale := newBatch(from)
		stale.close(testenv.Must(loadCursor(t.Context(), writer)))
		if err := stale.write(t.Context(), writer); !errors.Is(err, errOvertaken) {
			t.Errorf("a batch that follows size %d: %v", from, err)
		}
	}
	hangUp(writer)

	lockWait = time.Minute
	pgtest.Exec(t, d.url, `INSERT INTO rollbook_store.migrations (version_id, is_applied) VALUES (999, true)`)
	try("a newer schema", held, refused)
}
