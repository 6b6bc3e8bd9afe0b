package stats

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/verify"
)

// An Observer tallies one game of a log. The zero Observer awaits the seal.
type Observer struct {
	recorder
	deadline events.Opt[int64]
	lapsed   bool
}

// Tally returns the game so far. It changes with the next entry.
func (o *Observer) Tally() *Tally { return &o.tally }

// Deadline returns the time, in Unix milliseconds, after which the game is past
// its ttl. It has none once it has lapsed or is revealed.
func (o *Observer) Deadline() (int64, bool) { return o.deadline.V, o.deadline.Set }

// Observe counts the game's next entry, which an audit has just applied to g.
// For a roll it returns what the position offered. The dice of a failed game
// are counted too, but from its fault on it has no position and no next roll.
func (o *Observer) Observe(e *events.Entry, g *verify.Game) Chances {
	if !o.lapsed {
		o.deadline = events.Some(e.T + g.Seal.TTL*1000)
	}
	switch e.Kind {
	case events.KindSeal:
		o.note(topicGames)
	case events.KindRoll:
		return o.observeRoll(e, g)
	case events.KindLapse:
		if !o.lapsed {
			o.note(topicLapsed)
		}
		o.close(g)
		o.lapsed = true
	case events.KindReveal:
		o.close(g)
		o.observeReveal(e, g)
	default:
	}
	return Chances{}
}

func (o *Observer) observeRoll(e *events.Entry, g *verify.Game) Chances {
	switch {
	case e.Seat.Set:
		return o.roll(position(g), e.Seat.V, e.Dice)
	case e.Dice.Double():
		o.note(topicUntested)
	case e.Dice[0] > e.Dice[1]:
		o.opening(0)
	default:
		o.opening(1)
	}
	return Chances{}
}

// position returns the game's board, or nil if the log does not show it.
func position(g *verify.Game) *backgammon.Board {
	if g.Fault != nil || g.Seal.Rules != events.RulesBackgammon {
		return nil
	}
	return new(g.State.Board())
}

// close counts a draw that will give no roll, when play stops for good.
func (o *Observer) close(g *verify.Game) {
	o.deadline = events.Opt[int64]{}
	if o.lapsed || g.Fault != nil {
		return
	}
	if _, rolled := g.State.Drawn(); !rolled && !g.State.Contributes(0) && !g.State.Contributes(1) {
		o.note(topicIdleDraws)
	}
}

func (o *Observer) observeReveal(e *events.Entry, g *verify.Game) {
	o.note(topicEnded)
	if e.End != events.EndBearoff && e.End != events.EndDrop {
		o.note(topicUndecided)
	}
	if g.Fault != nil || e.End == events.EndBearoff {
		return
	}
	// Honest resignations are many, and would drown a few dishonest aborts.
	t := topicStoppedRoll
	if !o.lapsed && (e.End == events.EndResign || e.End == events.EndDrop) {
		t = topicConcededRoll
	}
	o.observeUnshown(t, g.State, position(g), e.Seed.V)
}

// observeUnshown counts the rolls that the seed would have given next: one for
// each seat that the last draw covers. Only the seed's holder could know them,
// so they lean to one side only if that knowledge ended games.
func (o *Observer) observeUnshown(t topic, g *game.Game, b *backgammon.Board, seed events.Seed) {
	complete, _ := g.Drawn()
	turn, draw := g.OnTurn(), g.Draw()
	if !complete || !turn.Set {
		return
	}
	seat, d := turn.V, draw.Roll(seed, g.N())
	o.tally.seats[seat].add(t.at(rollIndex(d)), 1)
	if !g.PerRoll() {
		o.tally.seats[seat.Other()].add(t.at(rollIndex(draw.Roll(seed, g.N()+1))), 1)
	}
	if _, moveDue := g.MoveDue(); t != topicStoppedRoll || moveDue {
		return
	}
	if c := chancesOf(b, seat, d); c.OnBar {
		o.try(topicStoppedChance, seat, c.EnterWays, c.Entered)
	} else {
		o.try(topicStoppedChance, seat, c.HitWays, c.CanHit)
	}
}
