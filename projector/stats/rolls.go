package stats

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

const (
	allWays    = backgammon.AllWays
	doubleWays = backgammon.Faces
	// distinctRolls counts 6-5 and 5-6 as one, since match files keep no order of the dice.
	distinctRolls = backgammon.Faces * (backgammon.Faces + 1) / 2
)

// rollIndex numbers the distinct rolls from 0: 1-1, 2-1, 2-2, 3-1, …
func rollIndex(d events.Dice) int {
	high, low := int(max(d[0], d[1])), int(min(d[0], d[1]))
	return high*(high-1)/2 + low - 1
}

// rolls is the inverse of rollIndex.
var rolls = func() (all [distinctRolls]events.Dice) {
	for high := int8(1); high <= backgammon.Faces; high++ {
		for low := int8(1); low <= high; low++ {
			all[rollIndex(events.Dice{high, low})] = events.Dice{high, low}
		}
	}
	return all
}()

func chanceOf(d events.Dice) float64 {
	if d.Double() {
		return 1.0 / allWays
	}
	return 2.0 / allWays
}

func pipsOf(d events.Dice) float64 {
	if d.Double() {
		return events.MaxSteps * float64(d[0])
	}
	return float64(d[0] + d[1])
}

// Chances are what the position offered a roll, and what the roll made of it.
type Chances struct {
	Known      bool // false for an opening roll, and where the position is not known
	OnBar      bool
	EnterWays  int // of 36, to bring a checker in from the bar
	Entered    bool
	HitWays    int // of 36, for which some legal play hits
	CanHit     bool
	BearingOff bool // all of the seat's checkers are home or off
}

// chancesOf judges seat's roll in a position, which may be nil.
func chancesOf(b *backgammon.Board, seat events.Seat, d events.Dice) Chances {
	if b == nil {
		return Chances{}
	}
	hitting, rearmost := b.Hitting(seat), b.Rearmost(seat)
	c := Chances{
		Known:      true,
		OnBar:      rearmost == events.Bar,
		HitWays:    hitting.Ways(),
		CanHit:     hitting.Has(d),
		BearingOff: rearmost <= backgammon.Home,
	}
	if c.OnBar {
		entering := b.Entering(seat)
		c.EnterWays, c.Entered = entering.Ways(), entering.Has(d)
	}
	return c
}

// A recorder tallies the rolls of one game, whether they come from a log or a match file.
type recorder struct {
	tally    Tally
	previous events.Opt[int] // the index of the game's last roll after the opening
	streak   [2]int          // the doubles that each seat has just rolled in a row
}

func (r *recorder) note(t topic) { r.tally.game.add(t.at(0), 1) }

// try counts a roll that had some ways to succeed, unless its outcome was certain.
func (r *recorder) try(t topic, seat events.Seat, ways int, success bool) {
	if ways > 0 && ways < allWays {
		r.tally.seats[seat].add(t.outcome(ways, success), 1)
	}
}

// opening counts the opening roll that a seat won. It stays out of all other
// tests: it is never a double, and match files leave out the ties before it.
func (r *recorder) opening(winner events.Seat) {
	r.try(topicOpening, winner, allWays/2, true)
	r.try(topicOpening, winner.Other(), allWays/2, false)
}

// roll counts a roll after the opening, whether or not it was then played:
// players resign after bad rolls, so the played ones alone are no fair sample.
func (r *recorder) roll(b *backgammon.Board, seat events.Seat, d events.Dice) Chances {
	index := rollIndex(d)
	r.tally.seats[seat].add(topicRolls.at(index), 1)
	if r.previous.Set {
		r.tally.seats[seat].add(topicPairs.at(r.previous.V*distinctRolls+index), 1)
	}
	r.previous = events.Some(index)

	switch streak := r.streak[seat]; {
	case streak == 1:
		r.try(topicSecondDouble, seat, doubleWays, d.Double())
	case streak > 1:
		r.try(topicLaterDouble, seat, doubleWays, d.Double())
	}
	if r.streak[seat]++; !d.Double() {
		r.streak[seat] = 0
	}
	return r.inPosition(b, seat, d)
}

// skip counts a roll whose faces are in no test. It ends a pair and a run.
func (r *recorder) skip(seat events.Seat) {
	r.tally.seats[seat].add(topicUntested.at(0), 1)
	r.previous, r.streak[seat] = events.Opt[int]{}, 0
}

func (r *recorder) inPosition(b *backgammon.Board, seat events.Seat, d events.Dice) Chances {
	c := chancesOf(b, seat, d)
	r.try(topicEntering, seat, c.EnterWays, c.Entered)
	r.try(topicHitting, seat, c.HitWays, c.CanHit)
	if c.BearingOff {
		r.try(topicBearOff, seat, doubleWays, d.Double())
	}
	return c
}
