package verify

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/trust"
)

// A Judge judges the games of one log, by a verifier's trust.
// It is safe for concurrent use.
type Judge struct {
	first   events.Stamp // of the genesis
	genesis *events.Genesis
	policy  *trust.Policy
	log     *trust.Log
	pinned  bool
	trusted bool // the log's chain

	verifier *beacon.Verifier
	beacons  *lru.Cache[beacon.Beacon, bool]
}

// beaconsKept is more than a game or a batch of entries can have.
const beaconsKept = 1 << 15

// NewJudge checks a log's entry 0, and that the policy admits its key.
// Any error is an [*events.Fault].
func NewJudge(first *events.Entry, t trust.Trust) (*Judge, error) {
	if first.Kind != events.KindGenesis {
		return nil, events.Faultf(events.CodeGenesis, 0, "a log starts with its genesis, not with a %s", first.Kind)
	}
	if fault := first.Follows(nil); fault != nil {
		return nil, fault
	}
	genesis := first.Genesis
	log, err := trust.NewLog(genesis.Key)
	if err != nil {
		return nil, events.Faultf(events.CodeGenesis, 0, "the log's key: %v", err)
	}
	if log.Origin() != genesis.Origin {
		return nil, events.Faultf(events.CodeGenesis, 0, "the log is %q, but its key is named %.130q", genesis.Origin, log.Origin())
	}
	verifier, err := beacon.NewVerifier(&genesis.Beacon)
	if err != nil {
		return nil, events.Faultf(events.CodeGenesis, 0, "%v", err)
	}
	if !t.Policy.Admits(genesis.Key) {
		return nil, events.Faultf(events.CodeCheckpoint, events.NoEntry, "the log's key is %s, and the policy lists only other logs", genesis.Key)
	}
	beacons, _ := lru.New[beacon.Beacon, bool](beaconsKept) // fails for a size of 0 alone
	return &Judge{
		first: first.Stamp, genesis: genesis, policy: t.Policy, log: log,
		pinned: t.Policy.Pins(genesis.Key), trusted: t.Trusts(genesis.Beacon.Hash),
		verifier: verifier, beacons: beacons,
	}, nil
}

// Log returns the key that opens the log's checkpoints.
func (j *Judge) Log() *trust.Log { return j.log }

// canProve reports whether any draw of this log could be graded [Proven].
func (j *Judge) canProve() bool { return j.pinned && j.trusted && j.policy.NeedsWitnesses() }

// Game judges a game by its entries so far, the seal first, which the caller
// knows to be the log's. With no proofs it asks for no quorum, and the grade is at
// best [Signed]. Faults that only other games would show are an auditor's to find.
func (j *Judge) Game(entries []*events.Entry) Result {
	return j.judge(entries, true, neverProven)
}

func (j *Judge) judge(entries []*events.Entry, quorum bool, proven func(game.Evidence) bool) Result {
	r := Result{Key: j.genesis.Key, Pinned: j.pinned, Chain: j.genesis.Beacon, Trusted: j.trusted, Quorum: quorum, witnesses: j.policy.NeedsWitnesses()}
	if r.Fault = j.checkLine(entries); r.Fault != nil {
		r.Verdict = Failed
		return r
	}
	checks := j.runAhead(pickSlow(entries), nil)
	g := j.open(entries[0])
	for _, e := range entries[1:] {
		g.apply(e, checks)
	}
	r.Game, r.Verdict, r.Fault, r.Steps = g, g.Verdict, g.Fault, countSteps(entries)
	switch {
	case g.Verdict != Verified:
	case r.Steps.Anchors > 0 && !j.trusted, !quorum:
		r.Verdict = Unproven
	default:
		g.Grade = g.grade(proven)
		r.Grade = g.Grade
	}
	return r
}

// checkLine checks that entries could be one game's in a sound log.
func (j *Judge) checkLine(entries []*events.Entry) *events.Fault {
	if len(entries) == 0 {
		return events.Faultf(events.CodeOrphan, events.NoEntry, "a game starts with its seal, but there is no entry")
	}
	seal := entries[0]
	if seal.Kind != events.KindSeal {
		return events.Faultf(events.CodeOrphan, seal.I, "a game starts with its seal, not with a %s", seal.Kind)
	}
	before, revealed := j.first, false
	for _, e := range entries {
		id, ok := e.GameID()
		switch {
		case e.I <= before.I:
			return events.Faultf(events.CodeChain, e.I, "it cannot come after entry %d", before.I)
		case e.T < before.T:
			return events.Faultf(events.CodeChain, e.I, "its time is %d ms before that of entry %d", before.T-e.T, before.I)
		case !ok || id != seal.I:
			return events.Faultf(events.CodeOrphan, e.I, "this %s is not of game %d", e.Kind, seal.I)
		case revealed:
			return events.Faultf(events.CodeOrphan, e.I, "game %d was revealed in entry %d, and takes no %s after that", id, before.I, e.Kind)
		}
		before, revealed = e.Stamp, e.Kind == events.KindReveal
	}
	return nil
}
