package audit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// troubled has games that only an auditor's memory shows to have failed.
func troubled(t *testing.T) *logtest.Log {
	var first events.Commitment
	log := logtest.Build(t, logtest.Config{
		Games: 40, AtOnce: 4, Rules: events.RulesDice, Rolls: 8, Witnessed: true,
		Seal: func(k int, c *events.Command) string {
			if k == 2 || k == 31 {
				c.Match = "m1"
			}
			return ""
		},
		Cheat: func(e *events.Entry) {
			switch {
			case e.I == 1:
				first = e.Seal.Commitment
			case e.Kind == events.KindSeal && e.Seal.Match == "m36":
				e.Seal.Commitment = first
			case e.Game == 4 && e.Kind == events.KindRoll && e.N == 5:
				e.Dice[1] = e.Dice[1]%6 + 1
			}
		},
	})
	testenv.Check(t, log.Grow(20))
	testenv.Check(t, log.Lapse())
	return log
}

func faults(findings []audit.Finding) (codes []events.Code) {
	for _, f := range findings {
		codes = append(codes, f.Fault)
	}
	return codes
}

var errStop = errors.New("stop")

// inStages audits a log with a new Audit for every few entries, each resumed from the one before.
// It returns the report, and for each game the number of entries that its Data counted.
func inStages(t *testing.T, dir string, options audit.Options, stage int64) (audit.Report, map[int64]any) {
	var snapshot []byte
	var openEntries []int64
	var findings []audit.Finding
	counted := map[int64]any{}
	for {
		var a *audit.Audit
		options.Entry = func(e *events.Entry, g *verify.Game) error {
			if g != nil {
				n, _ := g.Data.(int)
				g.Data, counted[g.ID] = n+1, n+1
			}
			if g != nil && g.Replaying || e.I%stage != 0 {
				return nil
			}
			snapshot, openEntries = a.Snapshot(), a.OpenEntries()
			return errStop
		}
		a = audit.New(open(t, dir), options)
		testenv.Check(t, a.Resume(t.Context(), snapshot, openEntries))
		report, err := a.Run(t.Context())
		if findings = append(findings, report.Findings...); !errors.Is(err, errStop) {
			testenv.Check(t, err)
			report.Findings = append([]audit.Finding{}, findings...)
			return report, counted
		}
	}
}

func TestResumingChangesNothing(t *testing.T) {
	log := troubled(t)
	options := audit.Options{Trust: log.Trust}
	whole, wholeCounts := inStages(t, log.Dir, options, 1<<40)
	if want := []events.Code{events.CodeDuplicate, events.CodeDice, events.CodeDuplicate, events.CodeReuse}; !slices.Equal(faults(whole.Findings), want) {
		t.Fatalf("found %v, not %v", faults(whole.Findings), want)
	}
	for _, stage := range []int64{13, tiles.Width - 1, tiles.Width} {
		if staged, counts := inStages(t, log.Dir, options, stage); !reflect.DeepEqual(staged, whole) || !reflect.DeepEqual(counts, wholeCounts) {
			t.Errorf("in stages of %d:\n%+v, not\n%+v", stage, staged, whole)
		}
	}
}

func TestAGradeRisesAfterAResume(t *testing.T) {
	log, trusted := lateWitness(t, true)
	if report, _ := inStages(t, log.Dir, audit.Options{Trust: trusted}, 1); report.Precedence.Proven != 1 || report.Precedence.Signed != 0 {
		t.Errorf("%+v", report)
	}
}

func TestTheCallerMayKeepTheSeals(t *testing.T) {
	log := troubled(t)
	kept := map[string]bool{}
	keys := func(s *events.Seal) (string, string) {
		return fmt.Sprint(s.Server, s.Match, s.Number), fmt.Sprint(s.Server, s.Commitment)
	}
	got := run(t, log.Dir, audit.Options{Trust: log.Trust, Earlier: func(seals []*events.Entry) (clashes []verify.Clash, _ error) {
		for _, e := range seals {
			game, commitment := keys(e.Seal)
			clashes = append(clashes, verify.Clash{Duplicate: kept[game], Reuse: kept[commitment]})
		}
		for _, e := range seals {
			game, commitment := keys(e.Seal)
			kept[game], kept[commitment] = true, true
		}
		return clashes, nil
	}})
	if want := run(t, log.Dir, audit.Options{Trust: log.Trust}); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, not\n%+v", got, want)
	}
}

func TestStatesThatDoNotFit(t *testing.T) {
	config := logtest.Config{Schemes: sealed, Witnessed: true}
	log, path := logtest.Build(t, config), filepath.Join(t.TempDir(), "state")
	testenv.Check(t, log.Grow(100))
	a := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust})
	testenv.Check(t, a.Load(t.Context(), path))
	_, err := a.Run(t.Context())
	testenv.Check(t, errors.Join(err, a.Save(path)))

	load := func(dir string, trusted trust.Trust) error {
		return audit.New(open(t, dir), audit.Options{Trust: trusted}).Load(t.Context(), path)
	}
	testenv.Check(t, load(log.Dir, log.Trust))
	if err := load(log.Dir, trust.Trust{}); !errors.Is(err, verify.ErrOtherTrust) || !audit.Stale(err) {
		t.Errorf("another policy: %v", err)
	}
	config.Seed++
	other := logtest.Build(t, config)
	if err := load(other.Dir, other.Trust); !errors.Is(err, audit.ErrOtherLog) {
		t.Errorf("another log: %v", err)
	}
	if fault, ok := errors.AsType[*events.Fault](load(other.Dir, log.Trust)); !ok || fault.Code != events.CodeCheckpoint {
		t.Errorf("a log that the policy does not list: %v", fault)
	}
	testenv.Check(t, log.Grow(10))
	short := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust})
	testenv.Check(t, short.Resume(t.Context(), a.Snapshot(), a.OpenEntries()[:5]))
	if report, err := short.Run(t.Context()); err == nil || report.Fault != "" {
		t.Errorf("with open entries left out, expected an error and no blame: %+v, %v", report, err)
	}
	saved, err := os.ReadFile(path)
	testenv.Check(t, err)
	saved[len(saved)/2] ^= 1
	testenv.Check(t, os.WriteFile(path, saved, 0o600))
	if err := load(log.Dir, log.Trust); !errors.Is(err, verify.ErrDamaged) {
		t.Errorf("a flipped bit: %v", err)
	}
}

func TestFollowingNoticesAFork(t *testing.T) {
	config := logtest.Config{Schemes: sealed}
	log := logtest.Build(t, config)
	a := audit.New(open(t, log.Dir), audit.Options{Trust: log.Trust})
	var notes [][]byte
	for _, more := range []int64{100, 156, 300} {
		testenv.Check(t, log.Grow(more))
		notes = append(notes, log.Checkpoint.Note)
		if report, err := a.Run(t.Context()); err != nil || report.Checked != log.Checkpoint.Size {
			t.Fatalf("%+v, %v", report, err)
		}
	}
	if report, err := a.RunTo(t.Context(), notes[0]); !errors.Is(err, audit.ErrBehind) || report.Fault != "" {
		t.Errorf("an old checkpoint: %s, %v", report.Fault, err)
	}

	config.Rules = events.RulesDice // the same keys, and other entries
	other := logtest.Build(t, config)
	for _, more := range []int64{100, 456, 100} {
		testenv.Check(t, other.Grow(more))
		if other.Checkpoint.Size > log.Checkpoint.Size {
			testenv.Check(t, os.RemoveAll(log.Dir))
			testenv.Check(t, os.CopyFS(log.Dir, os.DirFS(other.Dir)))
		}
		report, err := a.RunTo(t.Context(), other.Checkpoint.Note)
		fork, ok := errors.AsType[*audit.Fork](err)
		if !ok || report.Fault != events.CodeTree || fork.Held.Tree() != log.Checkpoint.Tree() || fork.Seen.Tree() != other.Checkpoint.Tree() {
			t.Errorf("a fork of size %d: %v", other.Checkpoint.Size, err)
		}
	}
}
