package audit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func TestAFalseCosignatureHidesNoProof(t *testing.T) {
	for name, c := range map[string]struct {
		published         bool // the log's folder has the policy
		falseOnes, proofs int
	}{
		"with the keys":         {published: true, falseOnes: 1, proofs: 1},
		"with the keys, a heap": {published: true, falseOnes: 20, proofs: 1},
		"with no keys":          {falseOnes: 1, proofs: 3},
	} {
		log := logtest.Build(t, logtest.Config{AtOnce: 1, Schemes: sealed, Rules: events.RulesDice})
		testenv.Check(t, log.Grow(3))
		named := log.Checkpoint
		testenv.Check(t, log.Play(0, 0))
		for k := range c.falseOnes + 2 {
			cosigned := named
			if k < c.falseOnes {
				cosigned.Root[0]++
			}
			line := log.Witness.Cosign(cosigned, logtest.Start/1000-int64(k))
			testenv.Check(t, log.Append(&events.Entry{Kind: events.KindWitness, Checkpoint: named.With(line).Note}))
		}
		newest := log.Checkpoint.With(log.Witness.Cosign(log.Checkpoint, logtest.Start/1000+60))
		testenv.Check(t, os.WriteFile(filepath.Join(log.Dir, tiles.CheckpointFile), newest.Note, 0o600))
		text := fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", log.Genesis.Genesis.Key, log.Witness.Key())
		policy, err := trust.ParsePolicy(text)
		testenv.Check(t, err)
		if testenv.Check(t, os.Remove(log.PolicyFile())); c.published {
			testenv.Check(t, os.WriteFile(log.PolicyFile(), text, 0o600))
		}

		record, err := audit.Record(t.Context(), open(t, log.Dir), 1, nil)
		testenv.Check(t, err)
		r := verify.Check(record, trust.Trust{Policy: policy, Chains: log.Trust.Chains})
		if r.Grade != verify.Proven || len(record.Precedence) != c.proofs {
			t.Errorf("%s: the record is %s, with %d proofs", name, r.Grade, len(record.Precedence))
		}
	}
}

func upgrade(t *testing.T, log *logtest.Log) {
	t.Helper()
	testenv.Check(t, log.Append(&events.Entry{Kind: events.KindUpgrade, Version: 2}))
}

func TestNoRecordOfAGameThatAnUpgradeReaches(t *testing.T) {
	// Each returns a game of a log that has one finished game so far.
	for name, play := range map[string]func(*logtest.Log) int64{
		"open at it": func(log *logtest.Log) int64 {
			testenv.Check(t, log.Grow(2))
			upgrade(t, log)
			return log.Games[1]
		},
		"sealed long after one in the first bundle": func(log *logtest.Log) int64 {
			upgrade(t, log)
			testenv.Check(t, log.Play(0, 2*tiles.Width))
			return log.Games[len(log.Games)-1]
		},
		"sealed after one in its own bundle": func(log *logtest.Log) int64 {
			testenv.Check(t, log.Play(0, tiles.Width))
			upgrade(t, log)
			testenv.Check(t, log.Play(1, 0))
			return log.Games[len(log.Games)-1]
		},
	} {
		log := logtest.Build(t, logtest.Config{Games: 1, AtOnce: 1, Schemes: sealed, Rules: events.RulesDice, Rolls: 2})
		id := play(log)
		if _, err := audit.Record(t.Context(), open(t, log.Dir), id, nil); !errors.Is(err, verify.ErrUpgraded) {
			t.Errorf("a game %s: %v", name, err)
		}
		record, err := audit.Record(t.Context(), open(t, log.Dir), log.Games[0], nil)
		testenv.Check(t, err)
		if r := verify.Check(record, log.Trust); r.Verdict != verify.Verified {
			t.Errorf("%s: the game that ended before it is %s", name, r.Verdict)
		}
	}
}

func TestAnUpgradeHidesNoFaultOfAnOpenGame(t *testing.T) {
	log := logtest.Build(t, logtest.Config{AtOnce: 1, Schemes: sealed, Rules: events.RulesDice})
	testenv.Check(t, log.Grow(1))
	seal, err := open(t, log.Dir).Tree(log.Checkpoint.Tree()).Entries(t.Context(), []int64{1})
	testenv.Check(t, err)
	testenv.Check(t, log.Append(&events.Entry{Kind: events.KindLapse, Game: 1, Last: seal[0].Hash}))
	upgrade(t, log)
	record, err := audit.Record(t.Context(), open(t, log.Dir), 1, nil)
	testenv.Check(t, err)
	if r := verify.Check(record, log.Trust); r.Verdict != verify.Failed || r.Fault.Code != events.CodeOrder {
		t.Errorf("a lapse before its time: %s, %v", r.Verdict, r.Fault)
	}
}
