package game

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// A Turn is a roll that a seat has to play.
type Turn struct {
	N    int
	Seat events.Seat
	Dice events.Dice
}

// usualRolls is half of what most games need, so the list grows once.
const usualRolls = 32

// A loggedRoll is an entry's index and its dice, in one word: open games hold millions.
type loggedRoll int64

func logRoll(e *events.Entry) loggedRoll {
	return loggedRoll(e.I<<6 | int64(e.Dice[0])<<3 | int64(e.Dice[1]))
}

func (r loggedRoll) entry() int64      { return int64(r >> 6) }
func (r loggedRoll) dice() events.Dice { return events.Dice{int8(r >> 3 & 7), int8(r & 7)} }

func (g *Game) roll(e *events.Entry) *events.Fault {
	perRoll := g.scheme.perRoll
	switch {
	case !g.drawing(e.N) || !g.draw.complete():
		return g.outOfOrder(e)
	case e.Seat != g.turn && !g.turn.Set:
		return g.fault(events.CodeOrder, e, "roll %d is an opening roll, which has no seat", e.N)
	case e.Seat != g.turn && !e.Seat.Set:
		return g.fault(events.CodeOrder, e, "roll %d is seat %d's, but has no seat", e.N, g.turn.V)
	case e.Seat != g.turn:
		return g.fault(events.CodeOrder, e, "roll %d is seat %d's, not seat %d's", e.N, g.turn.V, e.Seat.V)
	case perRoll && (!e.Seed.Set || !e.Next.Set):
		return g.fault(events.CodeOrder, e, "a roll in %s needs its seed and the next commitment", g.seal.Scheme)
	case !perRoll && (e.Seed.Set || e.Next.Set):
		return g.fault(events.CodeOrder, e, "a roll in %s has neither seed nor next", g.seal.Scheme)
	}
	logged := logRoll(e)
	if !perRoll {
		if g.unchecked == nil {
			g.unchecked = make([]loggedRoll, 0, usualRolls)
		}
		g.unchecked = append(g.unchecked, logged)
		g.pass(e.Dice)
		return nil
	}

	if fault := g.checkSeed(e); fault != nil {
		return fault
	}
	if fault := g.checkDice(e.Seed.V, e.N, logged); fault != nil {
		return fault
	}
	place, used := slices.BinarySearchFunc(g.used, e.Next.V, func(a, b events.Commitment) int { return bytes.Compare(a[:], b[:]) })
	if used || e.Next.V == g.seal.Commitment {
		return g.fault(events.CodeReuse, e, "next must be a new commitment, but this game has used %v", e.Next.V)
	}
	g.used = slices.Insert(g.used, place, e.Next.V)
	g.pass(e.Dice)
	g.beginDraw(e.Next.V, e.Stamp)
	return nil
}

// pass moves on from a roll to the next one.
func (g *Game) pass(d events.Dice) {
	if !g.draw.rolled {
		g.draw.rolled = true
		g.evidence.add(Evidence{Round: g.draw.round, Named: g.draw.named, Signed: !g.draw.unsigned})
	}
	played := Turn{N: g.n, Seat: g.turn.V, Dice: d}
	g.n++
	if !g.turn.Set {
		if d.Double() {
			return
		}
		if d[1] > d[0] {
			played.Seat = 1
		}
		if g.seal.Has(events.OptionReroll) {
			g.turn = events.Some(played.Seat)
			return
		}
	}
	g.turn = events.Some(played.Seat.Other())
	if g.seal.Rules == events.RulesBackgammon {
		g.due = events.Some(played)
	}
}

// checkSeed checks that e's seed opens the newest commitment.
func (g *Game) checkSeed(e *events.Entry) *events.Fault {
	seed, want := e.Seed.V, g.draw.commitment
	if dice.Commit(seed) == want {
		return nil
	}
	fault := g.fault(events.CodeCommitment, e, "the seed's hash is %v, but entry %d committed to %v", dice.Commit(seed), g.draw.carrier.I, want)
	text := hex.AppendEncode(nil, seed[:])
	switch {
	case sha256.Sum256(text) == want, sha256.Sum256(bytes.ToUpper(text)) == want, sha256.Sum256(append(text, '\n')) == want:
		fault.Cause = "the commitment hashes the seed's hex text, not its 32 bytes"
	case events.Commitment(seed) == want:
		fault.Cause = "the seed was given where its hash belongs"
	case e.Next == events.Some(dice.Commit(seed)):
		fault.Cause = "the roll shows the next draw's seed, not its own"
	}
	return fault
}

// checkDice checks rolls of the newest draw against its seed, from roll number first on.
func (g *Game) checkDice(seed events.Seed, first int, rolls ...loggedRoll) *events.Fault {
	draw := g.Draw()
	cup := draw.Cup(seed)
	for i, r := range rolls {
		if want := cup.Roll(first + i); r.dice() != want {
			fault := events.Faultf(events.CodeDice, r.entry(), "game %d: roll %d is given as %v, but its draw gives %v", g.id, first+i, r.dice(), want)
			fault.Cause = likelyCause(draw, seed, first+i, rolls[i:])
			return fault
		}
	}
	return nil
}
