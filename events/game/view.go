package game

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
)

// ID returns the index of the game's seal.
func (g *Game) ID() int64 { return g.id }

// Seal returns the game's seal.
func (g *Game) Seal() *events.Seal { return g.seal }

// Last identifies the game's newest entry.
func (g *Game) Last() Link { return g.last }

// Status says whether the game is over.
func (g *Game) Status() Status { return g.status }

// Late reports whether the reveal came after a lapse.
func (g *Game) Late() bool { return g.late }

// Result returns how the game ended, once play has decided it or it is revealed.
func (g *Game) Result() (Result, bool) { return g.result, g.decided() }

// N returns the number of the game's next roll.
func (g *Game) N() int { return g.n }

// OnTurn returns the seat whose roll comes next. An opening roll is nobody's.
func (g *Game) OnTurn() events.Opt[events.Seat] { return g.turn }

// MoveDue returns the roll that awaits its move, if one does.
func (g *Game) MoveDue() (Turn, bool) { return g.due.V, g.due.Set }

// Board returns the position. Under the rules dice it is always the first.
func (g *Game) Board() backgammon.Board { return g.board }

// Cube returns the doubling cube.
func (g *Game) Cube() backgammon.Cube { return g.cube }

// MayDouble reports whether the seat on turn may double now.
func (g *Game) MayDouble() bool {
	return g.status == InPlay && !g.decided() && g.drawing(g.n) && g.whyNoDouble() == ""
}

// PerRoll reports whether each roll has a draw of its own.
func (g *Game) PerRoll() bool { return g.scheme.perRoll }

// Commitment returns the newest commitment, and the stamp of the entry that carries it.
func (g *Game) Commitment() (events.Commitment, events.Stamp) {
	return g.draw.commitment, g.draw.carrier
}

// Draw returns what has been mixed with the newest commitment so far.
func (g *Game) Draw() dice.Draw {
	return dice.Draw{Match: g.seal.Match, Number: g.seal.Number, Values: g.draw.values, Anchor: g.draw.anchor}
}

// Drawn reports whether the newest draw is complete, so that its seed gives dice,
// and whether it has given any.
func (g *Game) Drawn() (complete, rolled bool) { return g.draw.complete(), g.draw.rolled }

// Contributes reports whether the newest draw still lacks a value from seat.
func (g *Game) Contributes(seat events.Seat) bool { return g.draw.awaited[seat] }

// State returns what a contribution to the newest draw signs: the leaf hash of
// the game's newest entry before that draw's first contribution.
func (g *Game) State() events.Hash {
	if g.draw.begun() {
		return g.draw.state
	}
	return g.last.Hash
}

// PendingRound returns the round whose anchor the game waits for, or 0.
func (g *Game) PendingRound() int64 {
	if g.status != InPlay || !g.draw.unanchored() {
		return 0
	}
	return g.draw.round
}

// Next returns the kind of entry that play goes on with, or "" after the reveal.
// [events.KindCube] is the answer to a double. A reveal may come at any point,
// and a double where [Game.MayDouble] says so.
func (g *Game) Next() events.Kind {
	switch {
	case g.status == Revealed:
		return ""
	case g.status == Lapsed || g.decided():
		return events.KindReveal
	case g.due.Set:
		return events.KindMove
	case g.doubled:
		return events.KindCube
	case !g.draw.contributed():
		return events.KindContribution
	case g.draw.unanchored():
		return events.KindAnchor
	default:
		return events.KindRoll
	}
}

// Awaits says [Game.Next] in words.
func (g *Game) Awaits() string {
	switch g.Next() {
	case events.KindReveal:
		return "the reveal"
	case events.KindMove:
		return fmt.Sprintf("seat %d's move for roll %d", g.due.V.Seat, g.due.V.N)
	case events.KindCube:
		return fmt.Sprintf("seat %d's answer to the double, with n %d", g.turn.V.Other(), g.n)
	case events.KindContribution:
		return fmt.Sprintf("%s with n %d", g.awaitedValues(), g.n)
	case events.KindAnchor:
		return fmt.Sprintf("the anchor of round %d with n %d", g.draw.round, g.n)
	case events.KindRoll:
		if g.turn.Set {
			return fmt.Sprintf("roll %d, which is seat %d's", g.n, g.turn.V)
		}
		return fmt.Sprintf("roll %d, an opening roll", g.n)
	default:
		return "nothing more"
	}
}

func (g *Game) awaitedValues() string {
	switch g.draw.awaited {
	case [2]bool{true, false}:
		return "seat 0's contribution"
	case [2]bool{false, true}:
		return "seat 1's contribution"
	default:
		return "both seats' contributions"
	}
}
