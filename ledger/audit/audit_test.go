package audit_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

var (
	sealed = []events.Scheme{events.SchemeSealed}
	live   = []events.Scheme{events.SchemeLive}
)

func open(t testing.TB, place string) *tiles.Reader {
	t.Helper()
	reader, err := tiles.Open(place)
	testenv.Check(t, err)
	return reader
}

func run(t testing.TB, dir string, options audit.Options) audit.Report {
	t.Helper()
	report, err := audit.New(open(t, dir), options).Run(t.Context())
	testenv.Check(t, err)
	return report
}

func TestHookSeesEveryEntryInOrder(t *testing.T) {
	log := logtest.Build(t, logtest.Config{Games: 12, Signed: true, Witnessed: true})
	server := httptest.NewServer(http.FileServer(http.Dir(log.Dir)))
	defer server.Close()
	for _, place := range []string{log.Dir, server.URL} {
		var next int64
		report := run(t, place, audit.Options{Trust: log.Trust, Entry: func(e *events.Entry, g *verify.Game) error {
			if id, ofGame := e.GameID(); e.I != next || ofGame != (g != nil) || ofGame && (g.ID != id || g.State.Last().Hash != e.Hash) {
				return fmt.Errorf("expected entry %d with its game, got %d with %+v", next, e.I, g)
			}
			next++
			return nil
		}})
		if next != log.Checkpoint.Size || report.Verdict != verify.Verified || report.Precedence.Proven != 8 || report.Precedence.Signed != 4 {
			t.Errorf("%s: %d entries, %+v", place, next, report)
		}
	}
}

// Each game's record must fare as the game does in the audit.
func TestAuditAndRecordsAgree(t *testing.T) {
	cheats := map[int64]events.Code{}
	log := logtest.Build(t, logtest.Config{Games: 15, Signed: true, Witnessed: true, Rules: events.RulesDice, Rolls: 12, Cheat: func(e *events.Entry) {
		switch {
		case e.Game == 1 && e.Kind == events.KindRoll && e.N == 9:
			e.Dice[0], cheats[e.Game] = e.Dice[0]%6+1, events.CodeDice
		case e.Game == 2 && e.Kind == events.KindContribution && e.N == 7:
			e.Value[0], cheats[e.Game] = ^e.Value[0], events.CodeSignature
		case e.Game == 3 && e.Kind == events.KindAnchor && e.N == 5:
			e.Signature[0], cheats[e.Game] = e.Signature[0]^0x20, events.CodeBeacon
		}
	}})
	testenv.Check(t, log.Grow(30))
	testenv.Check(t, log.Lapse())
	testenv.Check(t, log.Grow(30))
	games := map[int64]*verify.Game{}
	report := run(t, log.Dir, audit.Options{Trust: log.Trust, Entry: func(e *events.Entry, g *verify.Game) error {
		if e.Kind == events.KindSeal {
			games[e.I] = g
		}
		return nil
	}})
	if got := report.Games; len(cheats) != 3 || len(report.Findings) != 3 || got.Failed != 3 || got.Verified != 12 || got.Withheld != 8 || got.Open != 8 {
		t.Fatalf("%+v", report)
	}
	for _, f := range report.Findings {
		if f.Fault != cheats[f.Game] {
			t.Errorf("game %d has the fault %s, not %s", f.Game, f.Fault, cheats[f.Game])
		}
	}
	for id, g := range games {
		record, err := audit.Record(t.Context(), open(t, log.Dir), id, nil)
		testenv.Check(t, err)
		if r := verify.Check(record, log.Trust); r.Verdict != g.Verdict || r.Grade != g.Grade || fmt.Sprint(r.Fault) != fmt.Sprint(g.Fault) {
			t.Errorf("game %d: its record is %s, %s, %v; the audit says %s, %s, %v", id, r.Verdict, r.Grade, r.Fault, g.Verdict, g.Grade, g.Fault)
		}
	}
}

func TestAnAuditSaysWhereARecordIsNoEvidence(t *testing.T) {
	for code, cheat := range map[events.Code]func(*events.Entry){
		events.CodeOrder: func(e *events.Entry) { e.N++ },
		events.CodeLink:  func(e *events.Entry) { e.Last[0]++ },
		events.CodeDuplicate: func(e *events.Entry) {
			if e.Seal != nil {
				e.Seal.Match = "again"
			}
		},
	} {
		log := logtest.Build(t, logtest.Config{Games: 2, Schemes: live, Rules: events.RulesDice, Rolls: 1, Cheat: cheat})
		report := run(t, log.Dir, audit.Options{})
		record, err := audit.Record(t.Context(), open(t, log.Dir), report.Findings[0].Game, nil)
		testenv.Check(t, err)
		r := verify.Check(record, log.Trust)
		shown, warned := r.Game != nil && r.Fault != nil, strings.Contains(strings.Join(strings.Fields(report.Explain()), " "), "only the log itself")
		if report.Findings[0].Fault != code || shown == warned {
			t.Errorf("%s: the record has the fault %v, and the audit says:\n%s", code, r.Fault, report.Explain())
		}
	}
}

func TestRecordOfNoGame(t *testing.T) {
	log := logtest.Build(t, logtest.Config{Games: 1})
	for id, want := range map[int64]string{0: "genesis", 2: "contribution of game 1", -1: "ends with", log.Checkpoint.Size: "ends with"} {
		if _, err := audit.Record(t.Context(), open(t, log.Dir), id, nil); !errors.Is(err, audit.ErrUnknownGame) || !strings.Contains(err.Error(), want) {
			t.Errorf("game %d: %v", id, err)
		}
	}
}

// lateWitness returns a log of one sealed game, whose timely checkpoint is logged after its reveal.
func lateWitness(t *testing.T, signed bool) (*logtest.Log, trust.Trust) {
	log := logtest.Build(t, logtest.Config{AtOnce: 1, Schemes: sealed, Signed: signed, Rules: events.RulesDice})
	testenv.Check(t, log.Grow(3))
	timely := log.Checkpoint.With(log.Witness.Cosign(log.Checkpoint, logtest.Start/1000))
	testenv.Check(t, log.Play(0, 0))
	for range 2 {
		testenv.Check(t, log.Append(&events.Entry{Kind: events.KindWitness, Checkpoint: timely.Note}))
	}
	cosigned := log.Checkpoint.With(log.Witness.Cosign(log.Checkpoint, logtest.Start/1000+60))
	testenv.Check(t, os.WriteFile(filepath.Join(log.Dir, tiles.CheckpointFile), cosigned.Note, 0o600))
	policy, err := trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", log.Genesis.Genesis.Key, log.Witness.Key()))
	testenv.Check(t, err)
	return log, trust.Trust{Policy: policy, Chains: log.Trust.Chains}
}

func TestAWitnessEntryAfterTheRevealRaisesTheGrade(t *testing.T) {
	for signed, want := range map[bool]string{false: "1 asserted proven;", true: "1 signed proven;"} {
		log, trusted := lateWitness(t, signed)
		var rises strings.Builder
		report := run(t, log.Dir, audit.Options{Trust: trusted, Regrade: func(game int64, from, to verify.Grade) error {
			fmt.Fprintf(&rises, "%d %s %s;", game, from, to)
			return nil
		}})
		if grades := report.Precedence; rises.String() != want || grades.Proven != 1 || grades.Signed != 0 || grades.Asserted != 0 {
			t.Errorf("rises %q, %+v", &rises, grades)
		}
		record, err := audit.Record(t.Context(), open(t, log.Dir), 1, nil)
		testenv.Check(t, err)
		if r := verify.Check(record, trusted); r.Grade != verify.Proven || len(record.Precedence) != 1 {
			t.Errorf("its record is %s, with %d proofs", r.Grade, len(record.Precedence))
		}
	}
}

func TestADamagedFileIsNamedAndReachesNoHook(t *testing.T) {
	log := logtest.Build(t, logtest.Config{Entries: 600, Schemes: sealed, Rules: events.RulesDice})
	genuine := map[events.Hash]bool{}
	run(t, log.Dir, audit.Options{Trust: log.Trust, Entry: func(e *events.Entry, _ *verify.Game) error {
		genuine[e.Hash] = true
		return nil
	}})
	options := audit.Options{Trust: log.Trust, Entry: func(e *events.Entry, _ *verify.Game) error {
		if !genuine[e.Hash] {
			t.Errorf("the hook saw a false entry %d", e.I)
		}
		return nil
	}}
	size := log.Checkpoint.Size
	for _, tile := range []string{
		tiles.Path(tiles.At(tiles.BundleLevel, 0, size)), tiles.Path(tiles.At(tiles.BundleLevel, size/tiles.Width, size)),
		tiles.Path(tiles.At(0, 1, size)), tiles.Path(tiles.At(0, size/tiles.Width, size)), tiles.Path(tiles.At(1, 0, size)),
	} {
		path := filepath.Join(log.Dir, filepath.FromSlash(tile))
		whole, err := os.ReadFile(path)
		testenv.Check(t, err)
		flipped := func(i int) []byte { return append(append(whole[:i:i], whole[i]^1), whole[i+1:]...) }
		for _, damaged := range [][]byte{flipped(20), flipped(len(whole) - 5), whole[:len(whole)-1], append(whole, 0)} {
			testenv.Check(t, os.WriteFile(path, damaged, 0o600))
			if report, err := audit.New(open(t, log.Dir), options).Run(t.Context()); report.Fault != events.CodeTree || !strings.Contains(err.Error(), path) {
				t.Errorf("%s: %s, %v", tile, report.Fault, err)
			}
		}
		testenv.Check(t, os.Remove(path))
		a := audit.New(open(t, log.Dir), options)
		if report, err := a.Run(t.Context()); !errors.Is(err, fs.ErrNotExist) || report.Verdict != verify.Unproven {
			t.Errorf("without %s: %s, %v", tile, report.Verdict, err)
		}
		testenv.Check(t, os.WriteFile(path, whole, 0o600))
		if report, err := a.Run(t.Context()); err != nil || report.Games.Verified != int64(len(log.Games)) {
			t.Errorf("with %s back: %+v, %v", tile, report, err)
		}
	}
}

func TestFaultsOfTheLogThatEndAnAudit(t *testing.T) {
	for name, c := range map[string]struct {
		entry func(*logtest.Log) *events.Entry
		want  events.Code
	}{
		"a second genesis":  {func(l *logtest.Log) *events.Entry { return new(*l.Genesis) }, events.CodeGenesis},
		"a lapse of game 0": {func(*logtest.Log) *events.Entry { return &events.Entry{Kind: events.KindLapse} }, events.CodeOrphan},
		"a checkpoint from the future": {func(l *logtest.Log) *events.Entry {
			future, _ := trust.Sign(l.Signer, l.Checkpoint.Size+1, l.Checkpoint.Root)
			return &events.Entry{Kind: events.KindWitness, Checkpoint: future.Note}
		}, events.CodeWitness},
	} {
		log := logtest.Build(t, logtest.Config{Games: 1, Schemes: sealed})
		at := log.Checkpoint.Size
		testenv.Check(t, log.Append(c.entry(log)))
		testenv.Check(t, log.Play(1, 0))
		a := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust})
		for range 2 {
			if report, err := a.Run(t.Context()); err == nil || report.Fault != c.want || *report.Entry != at || report.Checked != at || report.Games.Verified != 1 {
				t.Errorf("%s: %+v, %v", name, report, err)
			}
		}
	}
}

func TestACancelledAuditIsNeverVerified(t *testing.T) {
	log := logtest.Build(t, logtest.Config{Entries: 5000, Schemes: live, Rules: events.RulesDice})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust, Batch: func(int64, int64) error {
		cancel()
		return nil
	}}).Run(ctx)
	if !errors.Is(err, context.Canceled) || report.Verdict == verify.Verified {
		t.Errorf("%s, %v", report.Verdict, err)
	}
}

func TestMemoryForAFinishedGame(t *testing.T) {
	games := testenv.Size(20_000, 1_000_000)
	log := logtest.Build(t, logtest.Config{Games: games, AtOnce: 500, Schemes: sealed, Rules: events.RulesDice, Rolls: 1, Witnessed: true})
	heap := func() int64 {
		runtime.GC()
		runtime.GC() // the second empties pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	a := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust})
	before := heap()
	report, err := a.Run(t.Context())
	const fixed = 256 << 10 // the chain's key, and the room that open games had
	each := (heap() - before - fixed) / int64(games)
	t.Logf("%d bytes for each of %d games", each, games)
	if err != nil || report.Precedence.Proven != int64(games) || each > 64 {
		t.Errorf("%d bytes for each game, %+v, %v", each, report, err)
	}
	runtime.KeepAlive(a)
	runtime.KeepAlive(log)
}
