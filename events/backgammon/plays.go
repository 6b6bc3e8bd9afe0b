package backgammon

import (
	"slices"

	"github.com/rollbook/rollbook/events"
)

// Plays returns one legal play for each position that the dice can lead to,
// always in the same order. It returns none if no move is legal.
func (b *Board) Plays(seat events.Seat, d events.Dice) []events.Play {
	const usual = 32 // plays
	plays, reached := make([]events.Play, 0, usual), make([]Board, 0, usual)
	b.eachPlay(seat, d, func(p events.Play, after Board) {
		// The steps of a double come in falling order, so no two end alike.
		if !d.Double() {
			if slices.Contains(reached, after) {
				return
			}
			reached = append(reached, after)
		}
		plays = append(plays, p)
	})
	if len(plays) == 0 {
		return nil
	}
	return plays
}

// eachPlay visits every legal play that has a step, and its position. Of the
// orders in which the same steps of a double can be made, it visits one.
func (b *Board) eachPlay(seat events.Seat, d events.Dice, visit func(events.Play, Board)) {
	high := sorted(d)
	legal := func(p events.Play, after Board) {
		if check := *b; p.Len() == stepsOf(d) || p.Len() > 0 && check.Play(seat, d, p) == nil {
			visit(p, after)
		}
	}
	extend(*b, seat, high, events.Play{}, events.Bar, legal)
	if !d.Double() {
		extend(*b, seat, swapped(high), events.Play{}, events.Bar, legal)
	}
}

// extend visits each way to go on from p, with the dice in the given order,
// until no step is left that starts on the point most or a lower one.
func extend(b Board, seat events.Seat, order events.Dice, p events.Play, most int8, visit func(events.Play, Board)) {
	if p.Len() == stepsOf(order) {
		visit(p, b)
		return
	}
	die := order[p.Len()%2]
	s, ok := b.next(seat, die, most)
	if !ok {
		visit(p, b)
	}
	for ; ok; s, ok = b.next(seat, die, s.From-1) {
		if order.Double() {
			most = s.From
		}
		after := b
		after.move(seat, s)
		extend(after, seat, order, p.With(s), most, visit)
	}
}
