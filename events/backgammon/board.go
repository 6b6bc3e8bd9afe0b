// Package backgammon knows the rules of section 4 of docs/protocol.md: which
// plays are legal, what a win is worth and who may double. It also reads and
// writes moves as players do.
package backgammon

import "github.com/rollbook/rollbook/events"

const (
	// Checkers is the number of checkers on each side.
	Checkers = 15
	// Home is the highest point of a side's home board.
	Home = 6
)

// A Board counts the checkers of each seat by point. Points count from that
// seat's side: [events.Off] is 0 and [events.Bar] is 25.
type Board [2][26]int8

// Start returns the position in which a game starts.
func Start() Board {
	side := [26]int8{24: 2, 13: 5, 8: 3, 6: 5}
	return Board{side, side}
}

// Facing returns the opponent's number for a point. The opponent's bar faces [events.Off].
func Facing(point int8) int8 { return events.Bar - point }

// Against returns the number of the opponent's checkers on seat's point, from 1 to 24.
func (b *Board) Against(seat events.Seat, point int8) int8 { return b[seat.Other()][Facing(point)] }

// Rearmost returns the highest point on which seat has a checker, or
// [events.Off] if it has borne off all of them.
func (b *Board) Rearmost(seat events.Seat) int8 {
	point := int8(events.Bar)
	for point > events.Off && b[seat][point] == 0 {
		point--
	}
	return point
}

// Won reports whether seat has borne off all its checkers.
func (b *Board) Won(seat events.Seat) bool { return b[seat][events.Off] == Checkers }

// Multiple returns how many times the cube counts for a winner who has borne
// off: 1, or 2 for a gammon, or 3 for a backgammon.
func (b *Board) Multiple(winner events.Seat) int {
	switch loser := winner.Other(); {
	case b[loser][events.Off] > 0:
		return 1
	case b.Rearmost(loser) < Facing(Home):
		return 2
	default:
		return 3
	}
}

// An obstacle is the rule that keeps a checker from moving by a die.
type obstacle int8

const (
	none obstacle = iota
	wrongDie
	noChecker
	onBar
	blocked
	notHome
	notRearmost
)

// stepBy returns the step that a die gives a checker.
func stepBy(from, die int8) events.Step {
	return events.Step{From: from, To: max(from-die, events.Off)}
}

// obstacle returns what keeps seat from making a step with a die.
func (b *Board) obstacle(seat events.Seat, s events.Step, die int8) obstacle {
	switch {
	case s.From <= events.Off || s.From > events.Bar || s != stepBy(s.From, die):
		return wrongDie
	case b[seat][s.From] == 0:
		return noChecker
	case b[seat][events.Bar] > 0 && s.From != events.Bar:
		return onBar
	case s.To != events.Off && b.Against(seat, s.To) > 1:
		return blocked
	case s.To != events.Off:
		return none
	}
	switch rearmost := b.Rearmost(seat); {
	case rearmost > Home:
		return notHome
	case die > s.From && rearmost > s.From:
		return notRearmost
	}
	return none
}

// hits reports whether a step lands on a blot.
func (b *Board) hits(seat events.Seat, s events.Step) bool {
	return s.To != events.Off && b.Against(seat, s.To) == 1
}

// move makes a step that has no obstacle.
func (b *Board) move(seat events.Seat, s events.Step) {
	if b.hits(seat, s) {
		b[seat.Other()][Facing(s.To)] = 0
		b[seat.Other()][events.Bar]++
	}
	b[seat][s.From]--
	b[seat][s.To]++
}

// next returns the first step that a die allows from the point most or a lower one.
func (b *Board) next(seat events.Seat, die, most int8) (events.Step, bool) {
	for from := most; from > events.Off; from-- {
		if b[seat][from] == 0 {
			continue
		}
		if s := stepBy(from, die); b.obstacle(seat, s, die) == none {
			return s, true
		}
	}
	return events.Step{}, false
}

// canMove reports whether seat has any step for a die.
func (b *Board) canMove(seat events.Seat, die int8) bool {
	_, ok := b.next(seat, die, events.Bar)
	return ok
}
