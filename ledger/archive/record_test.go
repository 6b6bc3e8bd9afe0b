package archive_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func TestARecordHasTheOneProofThatThePublishedKeysVerify(t *testing.T) {
	log := logtest.Build(t, logtest.Config{AtOnce: 1, Schemes: []events.Scheme{events.SchemeSealed}, Rules: events.RulesDice})
	testenv.Check(t, log.Grow(3))
	named, other := log.Checkpoint, log.Checkpoint
	other.Root[0]++
	testenv.Check(t, log.Play(0, 0))
	for k, cosigned := range []trust.Checkpoint{other, named, named} {
		line := log.Witness.Cosign(cosigned, logtest.Start/1000-int64(k))
		testenv.Check(t, log.Append(&events.Entry{Kind: events.KindWitness, Checkpoint: named.With(line).Note}))
	}
	log.Checkpoint = log.Checkpoint.With(log.Witness.Cosign(log.Checkpoint, logtest.Start/1000+60))
	policy := fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", log.Genesis.Genesis.Key, log.Witness.Key())
	w := worldOf(t, log)
	w.finish()
	testenv.Check(t, os.WriteFile(filepath.Join(w.config.LogDir, tiles.PolicyFile), policy, 0o600))

	record := must(w.Record(t.Context(), 1))
	r := verify.Check(record, trust.Trust{Policy: must(trust.ParsePolicy(policy)), Chains: log.Trust.Chains})
	if r.Grade != verify.Proven || len(record.Precedence) != 1 {
		t.Errorf("the record is %s, with %d proofs", r.Grade, len(record.Precedence))
	}
}
