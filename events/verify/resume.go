package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rollbook/rollbook/events"
)

// ErrDamaged refuses a snapshot that cannot be read.
var ErrDamaged = errors.New("the audit's saved state is damaged, or of another version of rollbook")

// ErrOtherTrust refuses a snapshot whose grades were given by another policy or
// another trust in the log's chain.
var ErrOtherTrust = errors.New("the log was checked so far under another policy or other trusted chains")

// A snapshot leaves out the states of open games. Their entries are replayed, so
// the state machine needs no stored format.
type snapshot struct {
	Version  int
	Grading  events.Hash
	Newest   events.Stamp
	Hash     events.Hash // of the newest entry
	Counts   Counts
	Unproven unproven
	Replay   replay

	Salt  [16]byte
	Seals []byte // digests; none if the caller keeps the seals
}

const snapshotVersion = 1

// A replay is what remains to be shown to an auditor that resumes.
type replay struct {
	Entries int                     // of open games
	Clashes map[int64]*events.Fault // of their seals, which no replay could find again
}

// grading identifies all that a grade depends on besides the log.
func (j *Judge) grading() events.Hash {
	if !j.canProve() {
		return events.Hash{}
	}
	return sha256.Sum256([]byte(j.policy.Rule()))
}

// Snapshot returns what [Auditor.Restore] needs to go on after the newest entry.
// It may be called from a hook. Unless the caller keeps the seals, it grows by 24
// bytes with each game.
func (a *Auditor) Snapshot() []byte {
	s := snapshot{Version: snapshotVersion, Grading: a.judge.grading(), Counts: a.counts, Unproven: a.unproven, Salt: a.seals.salt}
	if a.newest != nil {
		s.Newest, s.Hash = a.newest.Stamp, a.newest.Hash
	}
	s.Replay.Clashes = map[int64]*events.Fault{}
	for id, g := range a.open {
		s.Replay.Entries += len(g.entries)
		if g.State == nil {
			s.Replay.Clashes[id] = g.Fault
		}
	}
	if a.hooks.Earlier == nil {
		s.Seals = make([]byte, 0, len(a.seals.digests)*len(digest{}))
		for d := range a.seals.digests {
			s.Seals = append(s.Seals, d[:]...)
		}
	}
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(&s); err != nil {
		panic(err) // only for a type that gob cannot spell
	}
	return b.Bytes()
}

// OpenEntries returns the indexes of all entries of games with no reveal, ascending.
func (a *Auditor) OpenEntries() (indexes []int64) {
	for _, g := range a.open {
		indexes = append(indexes, g.entries...)
	}
	slices.Sort(indexes)
	return indexes
}

// Restore sets a new auditor to a snapshot of the same log. Before it is fed,
// [Auditor.Replay] must be given the entries that were open then.
func (a *Auditor) Restore(saved []byte) error {
	var s snapshot
	if err := gob.NewDecoder(bytes.NewReader(saved)).Decode(&s); err != nil || s.Version != snapshotVersion || len(s.Seals)%len(digest{}) != 0 {
		return ErrDamaged
	}
	if s.Grading != a.judge.grading() {
		return ErrOtherTrust
	}
	if s.Hash != (events.Hash{}) {
		a.newest = &events.Entry{Stamp: s.Newest, Hash: s.Hash}
	}
	a.counts, a.unproven.Draws, a.seals.salt = s.Counts, s.Unproven.Draws, s.Salt
	maps.Copy(a.unproven.Hopeful, s.Unproven.Hopeful)
	for d := range slices.Chunk(s.Seals, len(digest{})) {
		a.seals.digests[digest(d)] = struct{}{}
	}
	if s.Replay.Entries > 0 {
		a.replay = &s.Replay
	}
	return nil
}

// Replay rebuilds open games from the next of their entries, and shows those to
// the hook Entry with [Game.Replaying] set. It counts nothing again.
func (a *Auditor) Replay(entries []*events.Entry) error {
	checks := a.judge.runAhead(pickSlow(entries), a.open)
	for _, e := range entries {
		id, _ := e.GameID()
		g := a.open[id]
		switch {
		case a.replay == nil || e.I >= a.Size() || e.Kind == events.KindReveal || (g == nil) != (e.Kind == events.KindSeal):
			return fmt.Errorf("entry %d is not of a game that was open where the audit stopped", e.I)
		case g == nil:
			g = a.begin(e, a.replay.Clashes[id])
		default:
			g.apply(e, checks)
			g.entries = append(g.entries, e.I)
		}
		if a.replay.Entries--; a.replay.Entries == 0 {
			a.replay = nil
		}
		g.Replaying = true
		err := a.tell(e, g, nil)
		if g.Replaying = false; err != nil {
			return err
		}
	}
	return nil
}
