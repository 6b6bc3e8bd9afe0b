package ledger

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// A sealSet holds the seals of one block, which the archive does not know yet.
type sealSet struct {
	numbers     map[sealNumber]int64
	commitments map[sealCommitment]int64
}

type sealNumber struct {
	server, match string
	number        int64
}

type sealCommitment struct {
	server     string
	commitment events.Commitment
}

func (set *sealSet) add(e *events.Entry) {
	if set.numbers == nil {
		*set = sealSet{map[sealNumber]int64{}, map[sealCommitment]int64{}}
	}
	set.numbers[sealNumber{e.Seal.Server, e.Seal.Match, e.Seal.Number}] = e.I
	set.commitments[sealCommitment{e.Seal.Server, e.Seal.Commitment}] = e.I
}

// seal opens a game. If an earlier seal has the same match and number, it
// refuses with a conflict and returns that game, since this may be a repeat.
func (s *sequencer) seal(server string, c *events.Command, players [2]string) (_ events.Answer, earlier int64) {
	e := game.CompleteSeal(c, server, players, &s.fill)
	refusal := s.add(e, func() (refusal *events.Refusal) {
		if earlier, refusal = s.checkUnique(e.Seal); refusal != nil {
			return refusal
		}
		opened, fault := game.Open(e, s.chain)
		if fault != nil {
			return fault.Refusal()
		}
		if most := s.config.Limits.OpenGames; s.games.byServer[server] >= most {
			return events.Refusef(events.CodeOverloaded, "%s has %d open games, which is the limit; reveal those that are over", server, most)
		}
		s.games.track(&openGame{Game: opened}, e)
		s.block.seals.add(e)
		return nil
	})
	if refusal != nil {
		return events.Answer{Error: refusal}, earlier
	}
	return events.Answer{Entry: e}, 0
}

func (s *sequencer) checkUnique(seal *events.Seal) (earlier int64, _ *events.Refusal) {
	var err error
	id, taken := s.block.seals.numbers[sealNumber{seal.Server, seal.Match, seal.Number}]
	if !taken {
		id, taken, err = s.archive.Sealed(seal.Server, seal.Match, seal.Number)
	}
	if taken {
		return id, events.Refusef(events.CodeConflict, "game %d is number %d of the match %s, sealed with other content; a game that is played again takes a new number", id, seal.Number, seal.Match)
	}
	// A seed that the ledger derives is new, so only a game server can repeat one.
	if err == nil && seal.Custody == events.CustodyServer {
		if id, taken = s.block.seals.commitments[sealCommitment{seal.Server, seal.Commitment}]; !taken {
			id, taken, err = s.archive.Committed(seal.Server, seal.Commitment)
		}
	}
	switch {
	case err != nil:
		return 0, s.refuseUnreadable(err)
	case taken:
		return 0, events.Refusef(events.CodeReuse, "game %d was sealed with this commitment; each game needs a new seed", id)
	}
	return 0, nil
}
