package verify

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"

	"github.com/rollbook/rollbook/events"
)

// A Clash says what a seal shares with earlier seals of its server.
type Clash struct {
	Duplicate bool // its match and number
	Reuse     bool // its commitment
}

func (c Clash) fault(e *events.Entry) *events.Fault {
	switch s := e.Seal; {
	case c.Duplicate:
		return events.Faultf(events.CodeDuplicate, e.I, "game %d: %s has sealed game %d of match %s before; a game that is played again takes a new number",
			e.I, s.Server, s.Number, s.Match)
	case c.Reuse:
		return events.Faultf(events.CodeReuse, e.I, "game %d: an earlier seal of %s has the commitment %v too; every game needs a new seed",
			e.I, s.Server, s.Commitment)
	}
	return nil
}

// A digest stands for a server's match and number, or for its commitment. With
// 96 bits, the chance that any two of a billion agree is below 1 in 10^11.
type digest [12]byte

// A sealSet is all that an auditor keeps of a finished game.
type sealSet struct {
	salt    [16]byte // secret, so that nobody can search for two seals with one digest
	digests map[digest]struct{}
}

func newSealSet() sealSet {
	set := sealSet{digests: map[digest]struct{}{}}
	_, _ = rand.Read(set.salt[:]) // never fails
	return set
}

// add remembers a seal, and says what it shares with those added before.
func (set *sealSet) add(s *events.Seal) Clash {
	// No name has a space or a slash, so each text can be read in only one way.
	var buffer [192]byte
	server := append(append(buffer[:0], set.salt[:]...), s.Server...)
	game := binary.BigEndian.AppendUint64(append(server, ' '), uint64(s.Number))
	duplicate := set.had(append(game, s.Match...))
	return Clash{duplicate, set.had(append(append(server, '/'), s.Commitment[:]...))}
}

func (set *sealSet) had(text []byte) bool {
	sum := sha256.Sum256(text)
	before := len(set.digests)
	set.digests[digest(sum[:])] = struct{}{}
	return len(set.digests) == before
}
