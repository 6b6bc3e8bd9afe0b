package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/trust"
)

// Check judges a record. It first checks that the record is a true copy, so a
// fault of the game is one that the log's key has signed.
func Check(r *Record, t trust.Trust) Result {
	j, head, fault := r.checkGenesis(t)
	if fault != nil {
		return Result{Verdict: Failed, Fault: fault}
	}
	failed := func(fault *events.Fault) Result {
		return Result{Verdict: Failed, Fault: fault, Key: j.genesis.Key, Pinned: j.pinned}
	}
	copies, last, fault := r.checkEntries(j, head)
	if fault != nil {
		return failed(fault)
	}
	entries := make([]*events.Entry, len(copies))
	for i, c := range copies {
		if entries[i], fault = c.parsed(); fault != nil {
			return failed(fault)
		}
	}
	witnessed, fault := r.checkPrecedence(j, entries)
	if fault != nil {
		return failed(fault)
	}
	quorum, _ := j.policy.Quorum(last)
	result := j.judge(entries, quorum, func(draw game.Evidence) bool { return witnessed[draw.Named] })
	result.Size = last.Size
	return result
}

// Parse returns the record's entries. It checks their spelling and nothing else.
func (r *Record) Parse() ([]*events.Entry, error) {
	entries := make([]*events.Entry, len(r.Entries))
	for i, object := range r.Entries {
		var fault *events.Fault
		if entries[i], fault = respell(object).parsed(); fault != nil {
			return nil, fault
		}
	}
	return entries, nil
}

// A copied entry has a leaf hash even if it breaks section 3, so that an edited
// copy can be told from a log that signed a bad entry.
type copied struct {
	events.Entry       // only I, Hash and Last if err is set
	linked       bool  // it has a last
	err          error // why it does not parse
}

// Respelling takes time for each level of nesting, so it is not tried on what is
// far larger or deeper than an entry. Like all else that cannot be respelled, that
// gets no hash.
const (
	mostObjects = 64
	mostBytes   = 8 * events.MaxEntrySize
)

func respell(object jsontext.Value) *copied {
	c := new(copied)
	if c.err = c.Parse(object); c.err != nil {
		c.I = events.NoEntry
		if len(object) > mostBytes || bytes.Count(object, []byte("{")) > mostObjects {
			return c
		}
		raw, err := events.Respell(object)
		if err != nil {
			return c
		}
		if c.err = c.Parse(raw); c.err != nil {
			c.salvage(raw)
			return c
		}
	}
	_, ofGame := c.GameID()
	c.linked = ofGame && c.Kind != events.KindSeal
	return c
}

// salvage reads what the proofs need from an entry that does not parse.
func (c *copied) salvage(raw []byte) {
	var loose struct {
		I    jsontext.Value `json:"i"`
		Last jsontext.Value `json:"last"`
	}
	_ = json.Unmarshal(raw, &loose) // raw is an object, and any value will do
	c.Entry = events.Entry{Hash: events.LeafHash(raw)}
	// Unmarshal alone would read null as zero.
	if loose.I.Kind() != '0' || json.Unmarshal(loose.I, &c.I) != nil || c.I < 0 || c.I > events.MaxInt {
		c.I = events.NoEntry
	}
	c.linked = loose.Last.Kind() == '"' && json.Unmarshal(loose.Last, &c.Last) == nil
}

// hashed is false for what could not be respelled. No proof or last may match that, not even one of zeros.
func (c *copied) hashed() bool { return c.Hash != events.Hash{} }

func (c *copied) parsed() (*events.Entry, *events.Fault) {
	if c.err != nil {
		return nil, events.Faultf(events.CodeEncoding, c.I, "%v", c.err)
	}
	return &c.Entry, nil
}

// explain adds to the fault of an entry that is not the logged one what is visibly wrong with it.
func (c *copied) explain(fault *events.Fault) *events.Fault {
	if c.err != nil && c.hashed() {
		fault.Cause = fmt.Sprintf("a tool changed that entry, which is no longer valid (%v)", c.err)
	}
	return fault
}

func notACopy(format string, args ...any) *events.Fault {
	return events.Faultf(events.CodeProof, events.NoEntry, format, args...)
}

// under says which of a record's keys an error of package trust lies under.
func under(key string, err error) *events.Fault {
	fault := *events.AsFault(err)
	fault.Detail = key + ": " + fault.Detail
	return &fault
}

// checkGenesis checks the proof before the key in the genesis is used, so that an
// edit of the genesis shows as one.
func (r *Record) checkGenesis(t trust.Trust) (*Judge, trust.Checkpoint, *events.Fault) {
	var none trust.Checkpoint
	proof, err := trust.ParseProof(r.GenesisProof)
	if err != nil {
		return nil, none, under("genesis_proof", err)
	}
	c := respell(r.Genesis)
	if proof.Index != 0 || !c.hashed() || !proof.Holds(c.Hash) {
		return nil, none, c.explain(notACopy("genesis_proof does not prove this genesis to be entry 0"))
	}
	first, fault := c.parsed()
	if fault != nil {
		return nil, none, fault
	}
	j, err := NewJudge(first, t)
	if err != nil {
		return nil, none, events.AsFault(err)
	}
	if _, err := j.log.Open(proof.Checkpoint.Note); err != nil {
		return nil, none, under("genesis_proof", err)
	}
	return j, proof.Checkpoint, nil
}

func (j *Judge) openProof(key, text string) (trust.Proof, *events.Fault) {
	proof, err := trust.ParseProof(text)
	if err == nil {
		_, err = j.log.Open(proof.Checkpoint.Note)
	}
	if err != nil {
		return proof, under(key, err)
	}
	return proof, nil
}

// checkEntries binds the last entry by its proof, and each other by the last of
// the one after it. It returns them with that proof's checkpoint.
func (r *Record) checkEntries(j *Judge, head trust.Checkpoint) ([]*copied, trust.Checkpoint, *events.Fault) {
	proof, fault := j.openProof("proof", r.Proof)
	switch {
	case fault != nil:
		return nil, head, fault
	case proof.Checkpoint.Tree() != head.Tree():
		return nil, head, notACopy("genesis_proof and proof are under two checkpoints, of sizes %d and %d", head.Size, proof.Checkpoint.Size)
	case len(r.Entries) == 0:
		return nil, head, notACopy("the record has no entries")
	}
	copies := make([]*copied, len(r.Entries))
	for i, object := range slices.Backward(r.Entries) {
		c := respell(object)
		copies[i] = c
		if i == len(copies)-1 {
			if !c.hashed() || !proof.Holds(c.Hash) || c.I != proof.Index && c.I != events.NoEntry {
				return nil, head, c.explain(notACopy("proof is of entry %d of the log, and the record's last entry is not that one", proof.Index))
			}
		} else if next := copies[i+1]; !c.hashed() || !next.linked || next.Last != c.Hash {
			return nil, head, c.explain(notACopy("in entries, item %d does not have the hash of item %d as its last", i+2, i+1))
		}
	}
	return copies, proof.Checkpoint, nil
}

// checkPrecedence returns the contributions that the quorum saw before their rounds, by index.
func (r *Record) checkPrecedence(j *Judge, entries []*events.Entry) (map[int64]bool, *events.Fault) {
	naming := map[int64]*events.Entry{}
	for _, e := range entries {
		if namesRound(e) {
			naming[e.I] = e
		}
	}
	faults, timely := make([]*events.Fault, len(r.Precedence)), make([]*events.Entry, len(r.Precedence))
	inParallel(len(r.Precedence), func(i int) {
		key := fmt.Sprintf("precedence, item %d", i+1)
		proof, fault := j.openProof(key, r.Precedence[i])
		switch e := naming[proof.Index]; {
		case fault != nil:
			faults[i] = fault
		case e == nil || !proof.Holds(e.Hash):
			faults[i] = notACopy("%s: it does not prove a contribution of this game that names a round", key)
		case j.canProve():
			if _, by := j.policy.Quorum(proof.Checkpoint); inTime(by, &j.genesis.Beacon, e.Round) {
				timely[i] = e
			}
		}
	})
	witnessed := map[int64]bool{}
	for _, e := range timely {
		if e != nil {
			witnessed[e.I] = true
		}
	}
	return witnessed, cmp.Or(faults...)
}

func namesRound(e *events.Entry) bool { return e.Kind == events.KindContribution && e.Round != 0 }
